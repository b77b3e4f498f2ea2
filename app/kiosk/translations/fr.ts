<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="fr" sourcelanguage="en">
<context>
    <name>visitor</name>
    <message>
        <source>A PIN has just been set at another station. Use that one.</source>
        <translation>Un PIN vient d’être défini sur une autre borne. Utilisez-le.</translation>
    </message>
    <message>
        <source>As you typed it when you registered.</source>
        <translation>Tel que saisi lors de votre inscription.</translation>
    </message>
    <message>
        <source>Back</source>
        <translation>Retour</translation>
    </message>
    <message>
        <source>Backspace</source>
        <translation>Retour arrière</translation>
    </message>
    <message>
        <source>Camera view</source>
        <translation>Image de la caméra</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>Annuler</translation>
    </message>
    <message>
        <source>Change language: {language}</source>
        <translation>Changer de langue : {language}</translation>
    </message>
    <message>
        <source>Check in instead</source>
        <translation>Plutôt une arrivée</translation>
    </message>
    <message>
        <source>Check out instead</source>
        <translation>Plutôt un départ</translation>
    </message>
    <message>
        <source>Checked in at {time}.</source>
        <translation>Arrivée enregistrée à {time}.</translation>
    </message>
    <message>
        <source>Checked out at {time}.</source>
        <translation>Départ enregistré à {time}.</translation>
    </message>
    <message>
        <source>Choose a code</source>
        <translation>Choisissez un code</translation>
    </message>
    <message>
        <source>Come a little closer</source>
        <translation>Approchez-vous un peu</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>Terminé</translation>
    </message>
    <message>
        <source>Erase everything</source>
        <translation>Tout effacer</translation>
    </message>
    <message>
        <source>Erase only my face</source>
        <translation>Effacer seulement mon visage</translation>
    </message>
    <message>
        <source>Erase the record of {name}?</source>
        <translation>Effacer la fiche de {name} ?</translation>
    </message>
    <message>
        <source>Everything is erased after 1 day without a visit.</source>
        <translation>Tout est effacé après 1 jour sans visite.</translation>
    </message>
    <message>
        <source>Everything is erased after {count} days without a visit.</source>
        <translation>Tout est effacé après {count} jours sans visite.</translation>
    </message>
    <message>
        <source>Everything means your name, pictures and visits, at every station. This cannot be undone.</source>
        <translation>« Tout » comprend vos nom, photos et visites, sur toutes les bornes. C’est irréversible.</translation>
    </message>
    <message>
        <source>Face recognition is being updated. Please try again in a few minutes.</source>
        <translation>La reconnaissance faciale est en cours de mise à jour. Réessayez dans quelques minutes.</translation>
    </message>
    <message>
        <source>Face recognition is being updated ({percent}%). Please use your code.</source>
        <translation>La reconnaissance faciale est en cours de mise à jour ({percent} %). Utilisez votre code.</translation>
    </message>
    <message>
        <source>Face the camera</source>
        <translation>Faites face à la caméra</translation>
    </message>
    <message>
        <source>Find more even light on your face</source>
        <translation>Cherchez un éclairage plus uniforme</translation>
    </message>
    <message>
        <source>Finish registering</source>
        <translation>Terminer l’inscription</translation>
    </message>
    <message>
        <source>Forget me</source>
        <translation>M’oublier</translation>
    </message>
    <message>
        <source>Getting ready…</source>
        <translation>Préparation…</translation>
    </message>
    <message>
        <source>Goodbye</source>
        <translation>Au revoir</translation>
    </message>
    <message>
        <source>Goodbye, {name}</source>
        <translation>Au revoir, {name}</translation>
    </message>
    <message>
        <source>Hello, {name}</source>
        <translation>Bonjour, {name}</translation>
    </message>
    <message>
        <source>Hold still</source>
        <translation>Ne bougez pas</translation>
    </message>
    <message>
        <source>I agree</source>
        <translation>J’accepte</translation>
    </message>
    <message>
        <source>Is this you?</source>
        <translation>Est-ce bien vous ?</translation>
    </message>
    <message>
        <source>Is this your record?</source>
        <translation>Est-ce votre fiche ?</translation>
    </message>
    <message>
        <source>It checks you in when your face does not.</source>
        <translation>Il sert quand votre visage n’est pas reconnu.</translation>
    </message>
    <message>
        <source>It guards the settings, the people and the log.</source>
        <translation>Il protège les réglages, les personnes et le journal.</translation>
    </message>
    <message>
        <source>It has {count} digits. No code? Ask the operator.</source>
        <translation>Il compte {count} chiffres. Pas de code ? Voyez le responsable.</translation>
    </message>
    <message>
        <source>Keep this picture</source>
        <translation>Garder cette photo</translation>
    </message>
    <message>
        <source>Keep your face uncovered</source>
        <translation>Gardez le visage découvert</translation>
    </message>
    <message>
        <source>Logo</source>
        <translation>Logo</translation>
    </message>
    <message>
        <source>Look at the camera</source>
        <translation>Regardez la caméra</translation>
    </message>
    <message>
        <source>Look at the camera to check in or out.</source>
        <translation>Regardez la caméra pour signaler votre arrivée ou votre départ.</translation>
    </message>
    <message>
        <source>Look at the camera to check in.</source>
        <translation>Regardez la caméra pour signaler votre arrivée.</translation>
    </message>
    <message>
        <source>Look down</source>
        <translation>Regardez en bas</translation>
    </message>
    <message>
        <source>Look up</source>
        <translation>Regardez en haut</translation>
    </message>
    <message>
        <source>May the station keep this picture, to recognise you next time?</source>
        <translation>La borne peut-elle garder cette photo pour vous reconnaître la prochaine fois ?</translation>
    </message>
    <message>
        <source>Move back a little</source>
        <translation>Reculez un peu</translation>
    </message>
    <message>
        <source>Next</source>
        <translation>Suivant</translation>
    </message>
    <message>
        <source>Next time, just look at the camera.</source>
        <translation>La prochaine fois, regardez simplement la caméra.</translation>
    </message>
    <message>
        <source>Next time, use your name and code.</source>
        <translation>La prochaine fois, utilisez votre nom et votre code.</translation>
    </message>
    <message>
        <source>No accent</source>
        <translation>Aucun accent</translation>
    </message>
    <message>
        <source>No head turn was seen</source>
        <translation>Aucun mouvement de tête détecté</translation>
    </message>
    <message>
        <source>No, I am new</source>
        <translation>Non, c’est ma première fois</translation>
    </message>
    <message>
        <source>No, thanks</source>
        <translation>Non, merci</translation>
    </message>
    <message>
        <source>Not recognised</source>
        <translation>Visage non reconnu</translation>
    </message>
    <message>
        <source>Nothing can be recorded just now. The station keeps trying.</source>
        <translation>Rien ne peut être enregistré pour l’instant. La borne continue d’essayer.</translation>
    </message>
    <message>
        <source>Nothing is recorded for this visit.</source>
        <translation>Rien n’est enregistré pour cette visite.</translation>
    </message>
    <message>
        <source>Nothing was changed. If you have never registered, ask the operator, or go on without a face.</source>
        <translation>Rien n’a été modifié. Si c’est votre première inscription, voyez le responsable ou continuez sans votre visage.</translation>
    </message>
    <message>
        <source>Nothing was kept. Be alone in the picture, and keep your head level.</source>
        <translation>Rien n’a été gardé. Soyez la seule personne à l’image et gardez la tête droite.</translation>
    </message>
    <message>
        <source>Offline. You can check in as usual. Registration is paused.</source>
        <translation>Hors ligne. Vous pouvez signaler votre arrivée comme d’habitude. Les inscriptions sont suspendues.</translation>
    </message>
    <message>
        <source>Once more</source>
        <translation>Encore une fois</translation>
    </message>
    <message>
        <source>One person only, please</source>
        <translation>Une seule personne, s’il vous plaît</translation>
    </message>
    <message>
        <source>One-time code</source>
        <translation>Code à usage unique</translation>
    </message>
    <message>
        <source>Opening the camera…</source>
        <translation>Ouverture de la caméra…</translation>
    </message>
    <message>
        <source>Operator</source>
        <translation>Responsable</translation>
    </message>
    <message>
        <source>Operator PIN</source>
        <translation>PIN du responsable</translation>
    </message>
    <message>
        <source>Or use your code.</source>
        <translation>Ou utilisez votre code.</translation>
    </message>
    <message>
        <source>Out of service</source>
        <translation>Hors service</translation>
    </message>
    <message>
        <source>Please choose another code.</source>
        <translation>Veuillez choisir un autre code.</translation>
    </message>
    <message>
        <source>Please type a name.</source>
        <translation>Veuillez saisir un nom.</translation>
    </message>
    <message>
        <source>Please use your code.</source>
        <translation>Veuillez utiliser votre code.</translation>
    </message>
    <message>
        <source>Ready for the next person.</source>
        <translation>Au tour de la personne suivante.</translation>
    </message>
    <message>
        <source>Register</source>
        <translation>M’inscrire</translation>
    </message>
    <message>
        <source>Register without a face</source>
        <translation>M’inscrire sans mon visage</translation>
    </message>
    <message>
        <source>Register, or use your code.</source>
        <translation>Inscrivez-vous ou utilisez votre code.</translation>
    </message>
    <message>
        <source>Registration is not open here. Please ask the operator.</source>
        <translation>Les inscriptions ne sont pas ouvertes ici. Voyez le responsable.</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>Enregistrer</translation>
    </message>
    <message>
        <source>Set the operator PIN</source>
        <translation>Définissez le PIN du responsable</translation>
    </message>
    <message>
        <source>Shift</source>
        <translation>Majuscule</translation>
    </message>
    <message>
        <source>Sorry about that</source>
        <translation>Toutes nos excuses</translation>
    </message>
    <message>
        <source>Starting</source>
        <translation>Démarrage</translation>
    </message>
    <message>
        <source>Thank you</source>
        <translation>Merci</translation>
    </message>
    <message>
        <source>That code is no longer valid. Ask the operator.</source>
        <translation>Ce code n’est plus valable. Voyez le responsable.</translation>
    </message>
    <message>
        <source>That code is not valid, or has been used. Ask the operator.</source>
        <translation>Ce code est invalide ou a déjà servi. Voyez le responsable.</translation>
    </message>
    <message>
        <source>That did not go through</source>
        <translation>Cela n’a pas abouti</translation>
    </message>
    <message>
        <source>That is not the PIN.</source>
        <translation>Ce n’est pas le bon PIN.</translation>
    </message>
    <message>
        <source>That is too easy to guess. Avoid runs and repeats.</source>
        <translation>C’est trop facile à deviner. Évitez les suites et les répétitions.</translation>
    </message>
    <message>
        <source>That name and code do not match.</source>
        <translation>Ce nom et ce code ne correspondent pas.</translation>
    </message>
    <message>
        <source>That’s not me</source>
        <translation>Ce n’est pas moi</translation>
    </message>
    <message>
        <source>The camera cannot see your whole face. You can also use your code.</source>
        <translation>La caméra ne voit pas tout votre visage. Vous pouvez aussi utiliser votre code.</translation>
    </message>
    <message>
        <source>The camera is not working. Please use your code.</source>
        <translation>La caméra ne fonctionne pas. Utilisez votre code.</translation>
    </message>
    <message>
        <source>The camera lost sight of you</source>
        <translation>La caméra ne vous voit plus</translation>
    </message>
    <message>
        <source>The face changed halfway</source>
        <translation>Le visage a changé en cours de route</translation>
    </message>
    <message>
        <source>The operator must approve your registration. Then this visit counts, and you can check in.</source>
        <translation>Le responsable doit valider votre inscription. Cette visite comptera alors, et vous pourrez signaler votre arrivée.</translation>
    </message>
    <message>
        <source>The operator will look at it first.</source>
        <translation>Le responsable la vérifiera d’abord.</translation>
    </message>
    <message>
        <source>The picture is kept.</source>
        <translation>La photo est conservée.</translation>
    </message>
    <message>
        <source>The pictures do not match this record. Ask the operator for a one-time code.</source>
        <translation>Les photos ne correspondent pas à cette fiche. Demandez un code à usage unique au responsable.</translation>
    </message>
    <message>
        <source>The pictures were not clear enough</source>
        <translation>Les photos n’étaient pas assez nettes</translation>
    </message>
    <message>
        <source>The station will greet you by it.</source>
        <translation>La borne l’utilisera pour vous saluer.</translation>
    </message>
    <message>
        <source>The turns did not match</source>
        <translation>Les mouvements ne correspondent pas</translation>
    </message>
    <message>
        <source>The turns did not match. Please use your code.</source>
        <translation>Les mouvements ne correspondent pas. Utilisez votre code.</translation>
    </message>
    <message>
        <source>The two differ. Please start again.</source>
        <translation>Les deux saisies diffèrent. Veuillez recommencer.</translation>
    </message>
    <message>
        <source>There is already a record for {name}.</source>
        <translation>Il existe déjà une fiche au nom de {name}.</translation>
    </message>
    <message>
        <source>This closes in {count} s. Touch the screen to go on.</source>
        <translation>Fermeture dans {count} s. Touchez l’écran pour continuer.</translation>
    </message>
    <message>
        <source>This face is already registered</source>
        <translation>Ce visage est déjà inscrit</translation>
    </message>
    <message>
        <source>This face is already registered. Ask the operator.</source>
        <translation>Ce visage est déjà inscrit. Voyez le responsable.</translation>
    </message>
    <message>
        <source>This record has already been claimed. Use your code, or ask the operator.</source>
        <translation>Cette fiche est déjà activée. Utilisez votre code ou voyez le responsable.</translation>
    </message>
    <message>
        <source>This shows that you are here in person.</source>
        <translation>Cela montre que vous êtes là en personne.</translation>
    </message>
    <message>
        <source>This station keeps your name, your code in scrambled form, the times of your visits and, if you agree, pictures of your face. They are used to recognise you here and to record your attendance.

You can erase all of it at any time with “Forget me”.</source>
        <translation>Cette borne conserve votre nom, votre code sous une forme illisible, les heures de vos visites et, si vous l’acceptez, des photos de votre visage. Ces données servent à vous reconnaître ici et à enregistrer votre présence.

Vous pouvez tout effacer à tout moment avec « M’oublier ».</translation>
    </message>
    <message>
        <source>This takes a few seconds.</source>
        <translation>Cela prend quelques secondes.</translation>
    </message>
    <message>
        <source>To erase your record, or only your face. No code? Ask the operator.</source>
        <translation>Pour effacer votre fiche, ou seulement votre visage. Pas de code ? Voyez le responsable.</translation>
    </message>
    <message>
        <source>Too many tries. Wait {duration}, or ask the operator.</source>
        <translation>Trop d’essais. Attendez {duration} ou voyez le responsable.</translation>
    </message>
    <message>
        <source>Try again</source>
        <translation>Réessayer</translation>
    </message>
    <message>
        <source>Turn a little to your left</source>
        <translation>Tournez un peu vers votre gauche</translation>
    </message>
    <message>
        <source>Turn a little to your right</source>
        <translation>Tournez un peu vers votre droite</translation>
    </message>
    <message>
        <source>Turn to your left</source>
        <translation>Tournez vers votre gauche</translation>
    </message>
    <message>
        <source>Turn to your right</source>
        <translation>Tournez vers votre droite</translation>
    </message>
    <message>
        <source>Turn your head left and right</source>
        <translation>Tournez la tête à gauche et à droite</translation>
    </message>
    <message>
        <source>Type the same digits again.</source>
        <translation>Saisissez à nouveau les mêmes chiffres.</translation>
    </message>
    <message>
        <source>Use my code</source>
        <translation>Utiliser mon code</translation>
    </message>
    <message>
        <source>Use my face next time</source>
        <translation>Utiliser mon visage à l’avenir</translation>
    </message>
    <message>
        <source>Use {minimum} to {maximum} digits.</source>
        <translation>Utilisez {minimum} à {maximum} chiffres.</translation>
    </message>
    <message>
        <source>Welcome</source>
        <translation>Bienvenue</translation>
    </message>
    <message>
        <source>Welcome, {name}</source>
        <translation>Bienvenue, {name}</translation>
    </message>
    <message>
        <source>What is kept</source>
        <translation>Ce qui est conservé</translation>
    </message>
    <message>
        <source>Yes, it is mine</source>
        <translation>Oui, c’est la mienne</translation>
    </message>
    <message>
        <source>You are already checked in.</source>
        <translation>Votre arrivée est déjà enregistrée.</translation>
    </message>
    <message>
        <source>You are already checked out.</source>
        <translation>Votre départ est déjà enregistré.</translation>
    </message>
    <message>
        <source>You are registered and checked in.</source>
        <translation>Votre inscription et votre arrivée sont enregistrées.</translation>
    </message>
    <message>
        <source>You are registered. Next time, just look at the camera.</source>
        <translation>Inscription terminée. La prochaine fois, regardez simplement la caméra.</translation>
    </message>
    <message>
        <source>Your code</source>
        <translation>Votre code</translation>
    </message>
    <message>
        <source>Your name</source>
        <translation>Votre nom</translation>
    </message>
    <message>
        <source>Your one-time code</source>
        <translation>Votre code à usage unique</translation>
    </message>
    <message>
        <source>Your picture</source>
        <translation>Votre photo</translation>
    </message>
    <message>
        <source>Your pictures are erased</source>
        <translation>Vos photos sont effacées</translation>
    </message>
    <message>
        <source>Your record has been erased.</source>
        <translation>Votre fiche a été effacée.</translation>
    </message>
    <message>
        <source>Your visits are kept. Next time, use your code.</source>
        <translation>Vos visites sont conservées. La prochaine fois, utilisez votre code.</translation>
    </message>
    <message>
        <source>a minute</source>
        <translation>une minute</translation>
    </message>
    <message>
        <source>space</source>
        <translation>espace</translation>
    </message>
    <message>
        <source>{count} hours</source>
        <translation>{count} heures</translation>
    </message>
    <message>
        <source>{count} minutes</source>
        <translation>{count} minutes</translation>
    </message>
    <message>
        <source>{count} seconds</source>
        <translation>{count} secondes</translation>
    </message>
</context>
</TS>
