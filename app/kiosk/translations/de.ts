<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="de" sourcelanguage="en">
<context>
    <name>visitor</name>
    <message>
        <source>A PIN has just been set at another station. Use that one.</source>
        <translation>An einer anderen Station wurde gerade eine PIN festgelegt. Verwenden Sie diese.</translation>
    </message>
    <message>
        <source>As you typed it when you registered.</source>
        <translation>So wie bei Ihrer Registrierung.</translation>
    </message>
    <message>
        <source>Back</source>
        <translation>Zurück</translation>
    </message>
    <message>
        <source>Backspace</source>
        <translation>Rücktaste</translation>
    </message>
    <message>
        <source>Camera view</source>
        <translation>Kamerabild</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>Abbrechen</translation>
    </message>
    <message>
        <source>Change language: {language}</source>
        <translation>Sprache wechseln: {language}</translation>
    </message>
    <message>
        <source>Check in instead</source>
        <translation>Stattdessen einchecken</translation>
    </message>
    <message>
        <source>Check out instead</source>
        <translation>Stattdessen auschecken</translation>
    </message>
    <message>
        <source>Checked in at {time}.</source>
        <translation>Um {time} eingecheckt.</translation>
    </message>
    <message>
        <source>Checked out at {time}.</source>
        <translation>Um {time} ausgecheckt.</translation>
    </message>
    <message>
        <source>Choose a code</source>
        <translation>Wählen Sie einen Code</translation>
    </message>
    <message>
        <source>Come a little closer</source>
        <translation>Kommen Sie etwas näher</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>Fertig</translation>
    </message>
    <message>
        <source>Erase everything</source>
        <translation>Alles löschen</translation>
    </message>
    <message>
        <source>Erase only my face</source>
        <translation>Nur mein Gesicht löschen</translation>
    </message>
    <message>
        <source>Erase the record of {name}?</source>
        <translation>Den Eintrag von {name} löschen?</translation>
    </message>
    <message>
        <source>Everything is erased after 1 day without a visit.</source>
        <translation>Nach 1 Tag ohne Besuch wird alles gelöscht.</translation>
    </message>
    <message>
        <source>Everything is erased after {count} days without a visit.</source>
        <translation>Nach {count} Tagen ohne Besuch wird alles gelöscht.</translation>
    </message>
    <message>
        <source>Everything means your name, pictures and visits, at every station. This cannot be undone.</source>
        <translation>„Alles“ heißt: Name, Bilder und Besuche, an allen Stationen. Das lässt sich nicht rückgängig machen.</translation>
    </message>
    <message>
        <source>Face recognition is being updated. Please try again in a few minutes.</source>
        <translation>Die Gesichtserkennung wird aktualisiert. Bitte versuchen Sie es in einigen Minuten erneut.</translation>
    </message>
    <message>
        <source>Face recognition is being updated ({percent}%). Please use your code.</source>
        <translation>Die Gesichtserkennung wird aktualisiert ({percent} %). Bitte verwenden Sie Ihren Code.</translation>
    </message>
    <message>
        <source>Face the camera</source>
        <translation>Drehen Sie sich zur Kamera</translation>
    </message>
    <message>
        <source>Find more even light on your face</source>
        <translation>Suchen Sie gleichmäßigeres Licht</translation>
    </message>
    <message>
        <source>Finish registering</source>
        <translation>Registrierung abschließen</translation>
    </message>
    <message>
        <source>Forget me</source>
        <translation>Mich vergessen</translation>
    </message>
    <message>
        <source>Getting ready…</source>
        <translation>Wird vorbereitet…</translation>
    </message>
    <message>
        <source>Goodbye</source>
        <translation>Auf Wiedersehen</translation>
    </message>
    <message>
        <source>Goodbye, {name}</source>
        <translation>Auf Wiedersehen, {name}</translation>
    </message>
    <message>
        <source>Hello, {name}</source>
        <translation>Hallo, {name}</translation>
    </message>
    <message>
        <source>Hold still</source>
        <translation>Bitte stillhalten</translation>
    </message>
    <message>
        <source>I agree</source>
        <translation>Ich stimme zu</translation>
    </message>
    <message>
        <source>Is this you?</source>
        <translation>Sind Sie das?</translation>
    </message>
    <message>
        <source>Is this your record?</source>
        <translation>Ist das Ihr Eintrag?</translation>
    </message>
    <message>
        <source>It checks you in when your face does not.</source>
        <translation>Damit checken Sie ein, wenn Ihr Gesicht nicht erkannt wird.</translation>
    </message>
    <message>
        <source>It guards the settings, the people and the log.</source>
        <translation>Sie schützt Einstellungen, Personen und Protokoll.</translation>
    </message>
    <message>
        <source>It has {count} digits. No code? Ask the operator.</source>
        <translation>Er hat {count} Ziffern. Kein Code? Fragen Sie die Verwaltung.</translation>
    </message>
    <message>
        <source>Keep this picture</source>
        <translation>Dieses Bild speichern</translation>
    </message>
    <message>
        <source>Keep your face uncovered</source>
        <translation>Verdecken Sie Ihr Gesicht nicht</translation>
    </message>
    <message>
        <source>Logo</source>
        <translation>Logo</translation>
    </message>
    <message>
        <source>Look at the camera</source>
        <translation>Schauen Sie in die Kamera</translation>
    </message>
    <message>
        <source>Look at the camera to check in or out.</source>
        <translation>Schauen Sie zum Ein- oder Auschecken in die Kamera.</translation>
    </message>
    <message>
        <source>Look at the camera to check in.</source>
        <translation>Schauen Sie zum Einchecken in die Kamera.</translation>
    </message>
    <message>
        <source>Look down</source>
        <translation>Schauen Sie nach unten</translation>
    </message>
    <message>
        <source>Look up</source>
        <translation>Schauen Sie nach oben</translation>
    </message>
    <message>
        <source>May the station keep this picture, to recognise you next time?</source>
        <translation>Darf die Station dieses Bild speichern, um Sie künftig zu erkennen?</translation>
    </message>
    <message>
        <source>Move back a little</source>
        <translation>Bitte etwas mehr Abstand</translation>
    </message>
    <message>
        <source>Next</source>
        <translation>Weiter</translation>
    </message>
    <message>
        <source>Next time, just look at the camera.</source>
        <translation>Schauen Sie künftig einfach in die Kamera.</translation>
    </message>
    <message>
        <source>Next time, use your name and code.</source>
        <translation>Verwenden Sie künftig Ihren Namen und Code.</translation>
    </message>
    <message>
        <source>No accent</source>
        <translation>Kein Akzent</translation>
    </message>
    <message>
        <source>No head turn was seen</source>
        <translation>Keine Kopfdrehung erkannt</translation>
    </message>
    <message>
        <source>No, I am new</source>
        <translation>Nein, ich bin neu</translation>
    </message>
    <message>
        <source>No, thanks</source>
        <translation>Nein, danke</translation>
    </message>
    <message>
        <source>Not recognised</source>
        <translation>Nicht erkannt</translation>
    </message>
    <message>
        <source>Nothing can be recorded just now. The station keeps trying.</source>
        <translation>Zurzeit kann nichts erfasst werden. Die Station versucht es weiter.</translation>
    </message>
    <message>
        <source>Nothing is recorded for this visit.</source>
        <translation>Für diesen Besuch wurde nichts erfasst.</translation>
    </message>
    <message>
        <source>Nothing was changed. If you have never registered, ask the operator, or go on without a face.</source>
        <translation>Nichts wurde geändert. Falls Sie sich nie registriert haben, fragen Sie die Verwaltung oder fahren Sie ohne Gesicht fort.</translation>
    </message>
    <message>
        <source>Nothing was kept. Be alone in the picture, and keep your head level.</source>
        <translation>Nichts wurde gespeichert. Seien Sie allein im Bild und halten Sie den Kopf gerade.</translation>
    </message>
    <message>
        <source>Offline. You can check in as usual. Registration is paused.</source>
        <translation>Offline. Sie können wie gewohnt einchecken. Die Registrierung pausiert.</translation>
    </message>
    <message>
        <source>Once more</source>
        <translation>Noch einmal</translation>
    </message>
    <message>
        <source>One person only, please</source>
        <translation>Bitte nur eine Person</translation>
    </message>
    <message>
        <source>One-time code</source>
        <translation>Einmalcode</translation>
    </message>
    <message>
        <source>Opening the camera…</source>
        <translation>Kamera wird geöffnet…</translation>
    </message>
    <message>
        <source>Operator</source>
        <translation>Verwaltung</translation>
    </message>
    <message>
        <source>Operator PIN</source>
        <translation>Verwaltungs-PIN</translation>
    </message>
    <message>
        <source>Or use your code.</source>
        <translation>Oder verwenden Sie Ihren Code.</translation>
    </message>
    <message>
        <source>Out of service</source>
        <translation>Außer Betrieb</translation>
    </message>
    <message>
        <source>Please choose another code.</source>
        <translation>Bitte wählen Sie einen anderen Code.</translation>
    </message>
    <message>
        <source>Please type a name.</source>
        <translation>Bitte geben Sie einen Namen ein.</translation>
    </message>
    <message>
        <source>Please use your code.</source>
        <translation>Bitte verwenden Sie Ihren Code.</translation>
    </message>
    <message>
        <source>Ready for the next person.</source>
        <translation>Bereit für die nächste Person.</translation>
    </message>
    <message>
        <source>Register</source>
        <translation>Registrieren</translation>
    </message>
    <message>
        <source>Register without a face</source>
        <translation>Ohne Gesicht registrieren</translation>
    </message>
    <message>
        <source>Register, or use your code.</source>
        <translation>Registrieren Sie sich oder verwenden Sie Ihren Code.</translation>
    </message>
    <message>
        <source>Registration is not open here. Please ask the operator.</source>
        <translation>Hier ist keine Registrierung möglich. Bitte fragen Sie die Verwaltung.</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>Speichern</translation>
    </message>
    <message>
        <source>Set the operator PIN</source>
        <translation>Verwaltungs-PIN festlegen</translation>
    </message>
    <message>
        <source>Shift</source>
        <translation>Umschalttaste</translation>
    </message>
    <message>
        <source>Sorry about that</source>
        <translation>Entschuldigung</translation>
    </message>
    <message>
        <source>Starting</source>
        <translation>Start</translation>
    </message>
    <message>
        <source>Thank you</source>
        <translation>Vielen Dank</translation>
    </message>
    <message>
        <source>That code is no longer valid. Ask the operator.</source>
        <translation>Der Code gilt nicht mehr. Fragen Sie die Verwaltung.</translation>
    </message>
    <message>
        <source>That code is not valid, or has been used. Ask the operator.</source>
        <translation>Der Code ist ungültig oder schon verwendet. Fragen Sie die Verwaltung.</translation>
    </message>
    <message>
        <source>That did not go through</source>
        <translation>Das hat nicht geklappt</translation>
    </message>
    <message>
        <source>That is not the PIN.</source>
        <translation>Das ist nicht die PIN.</translation>
    </message>
    <message>
        <source>That is too easy to guess. Avoid runs and repeats.</source>
        <translation>Das ist zu leicht zu erraten. Vermeiden Sie Folgen und Wiederholungen.</translation>
    </message>
    <message>
        <source>That name and code do not match.</source>
        <translation>Name und Code passen nicht zusammen.</translation>
    </message>
    <message>
        <source>That’s not me</source>
        <translation>Das bin ich nicht</translation>
    </message>
    <message>
        <source>The camera cannot see your whole face. You can also use your code.</source>
        <translation>Die Kamera sieht nicht Ihr ganzes Gesicht. Sie können auch Ihren Code verwenden.</translation>
    </message>
    <message>
        <source>The camera is not working. Please use your code.</source>
        <translation>Die Kamera funktioniert nicht. Bitte verwenden Sie Ihren Code.</translation>
    </message>
    <message>
        <source>The camera lost sight of you</source>
        <translation>Die Kamera sieht Sie nicht mehr</translation>
    </message>
    <message>
        <source>The face changed halfway</source>
        <translation>Das Gesicht hat gewechselt</translation>
    </message>
    <message>
        <source>The operator must approve your registration. Then this visit counts, and you can check in.</source>
        <translation>Die Verwaltung muss Ihre Registrierung bestätigen. Dann zählt dieser Besuch, und Sie können einchecken.</translation>
    </message>
    <message>
        <source>The operator will look at it first.</source>
        <translation>Die Verwaltung prüft es zuerst.</translation>
    </message>
    <message>
        <source>The picture is kept.</source>
        <translation>Das Bild ist gespeichert.</translation>
    </message>
    <message>
        <source>The pictures do not match this record. Ask the operator for a one-time code.</source>
        <translation>Die Bilder passen nicht zu diesem Eintrag. Bitten Sie die Verwaltung um einen Einmalcode.</translation>
    </message>
    <message>
        <source>The pictures were not clear enough</source>
        <translation>Die Bilder waren nicht deutlich genug</translation>
    </message>
    <message>
        <source>The station will greet you by it.</source>
        <translation>Die Station begrüßt Sie damit.</translation>
    </message>
    <message>
        <source>The turns did not match</source>
        <translation>Die Drehungen passten nicht</translation>
    </message>
    <message>
        <source>The turns did not match. Please use your code.</source>
        <translation>Die Drehungen passten nicht. Bitte verwenden Sie Ihren Code.</translation>
    </message>
    <message>
        <source>The two differ. Please start again.</source>
        <translation>Die Eingaben weichen ab. Bitte beginnen Sie neu.</translation>
    </message>
    <message>
        <source>There is already a record for {name}.</source>
        <translation>Es gibt bereits einen Eintrag für {name}.</translation>
    </message>
    <message>
        <source>This closes in {count} s. Touch the screen to go on.</source>
        <translation>Abbruch in {count} s. Zum Fortfahren Bildschirm berühren.</translation>
    </message>
    <message>
        <source>This face is already registered</source>
        <translation>Dieses Gesicht ist bereits registriert</translation>
    </message>
    <message>
        <source>This face is already registered. Ask the operator.</source>
        <translation>Dieses Gesicht ist bereits registriert. Fragen Sie die Verwaltung.</translation>
    </message>
    <message>
        <source>This record has already been claimed. Use your code, or ask the operator.</source>
        <translation>Dieser Eintrag wurde bereits übernommen. Verwenden Sie Ihren Code oder fragen Sie die Verwaltung.</translation>
    </message>
    <message>
        <source>This shows that you are here in person.</source>
        <translation>Das zeigt, dass Sie persönlich hier sind.</translation>
    </message>
    <message>
        <source>This station keeps your name, your code in scrambled form, the times of your visits and, if you agree, pictures of your face. They are used to recognise you here and to record your attendance.

You can erase all of it at any time with “Forget me”.</source>
        <translation>Diese Station speichert Ihren Namen, Ihren Code in unlesbarer Form, die Zeiten Ihrer Besuche und, wenn Sie zustimmen, Bilder Ihres Gesichts. Damit werden Sie hier erkannt und Ihre Anwesenheit erfasst.

Mit „Mich vergessen“ können Sie jederzeit alles löschen.</translation>
    </message>
    <message>
        <source>This takes a few seconds.</source>
        <translation>Das dauert einige Sekunden.</translation>
    </message>
    <message>
        <source>To erase your record, or only your face. No code? Ask the operator.</source>
        <translation>Um Ihren Eintrag oder nur Ihr Gesicht zu löschen. Kein Code? Fragen Sie die Verwaltung.</translation>
    </message>
    <message>
        <source>Too many tries. Wait {duration}, or ask the operator.</source>
        <translation>Zu viele Versuche. Warten Sie {duration} oder fragen Sie die Verwaltung.</translation>
    </message>
    <message>
        <source>Try again</source>
        <translation>Erneut versuchen</translation>
    </message>
    <message>
        <source>Turn a little to your left</source>
        <translation>Drehen Sie sich etwas nach links</translation>
    </message>
    <message>
        <source>Turn a little to your right</source>
        <translation>Drehen Sie sich etwas nach rechts</translation>
    </message>
    <message>
        <source>Turn to your left</source>
        <translation>Drehen Sie sich nach links</translation>
    </message>
    <message>
        <source>Turn to your right</source>
        <translation>Drehen Sie sich nach rechts</translation>
    </message>
    <message>
        <source>Turn your head left and right</source>
        <translation>Drehen Sie den Kopf nach links und rechts</translation>
    </message>
    <message>
        <source>Type the same digits again.</source>
        <translation>Geben Sie dieselben Ziffern erneut ein.</translation>
    </message>
    <message>
        <source>Use my code</source>
        <translation>Meinen Code verwenden</translation>
    </message>
    <message>
        <source>Use my face next time</source>
        <translation>Künftig mein Gesicht verwenden</translation>
    </message>
    <message>
        <source>Use {minimum} to {maximum} digits.</source>
        <translation>Verwenden Sie {minimum} bis {maximum} Ziffern.</translation>
    </message>
    <message>
        <source>Welcome</source>
        <translation>Willkommen</translation>
    </message>
    <message>
        <source>Welcome, {name}</source>
        <translation>Willkommen, {name}</translation>
    </message>
    <message>
        <source>What is kept</source>
        <translation>Was gespeichert wird</translation>
    </message>
    <message>
        <source>Yes, it is mine</source>
        <translation>Ja, das ist meiner</translation>
    </message>
    <message>
        <source>You are already checked in.</source>
        <translation>Sie sind bereits eingecheckt.</translation>
    </message>
    <message>
        <source>You are already checked out.</source>
        <translation>Sie sind bereits ausgecheckt.</translation>
    </message>
    <message>
        <source>You are registered and checked in.</source>
        <translation>Sie sind registriert und eingecheckt.</translation>
    </message>
    <message>
        <source>You are registered. Next time, just look at the camera.</source>
        <translation>Sie sind registriert. Schauen Sie künftig einfach in die Kamera.</translation>
    </message>
    <message>
        <source>Your code</source>
        <translation>Ihr Code</translation>
    </message>
    <message>
        <source>Your name</source>
        <translation>Ihr Name</translation>
    </message>
    <message>
        <source>Your one-time code</source>
        <translation>Ihr Einmalcode</translation>
    </message>
    <message>
        <source>Your picture</source>
        <translation>Ihr Bild</translation>
    </message>
    <message>
        <source>Your pictures are erased</source>
        <translation>Ihre Bilder sind gelöscht</translation>
    </message>
    <message>
        <source>Your record has been erased.</source>
        <translation>Ihr Eintrag wurde gelöscht.</translation>
    </message>
    <message>
        <source>Your visits are kept. Next time, use your code.</source>
        <translation>Ihre Besuche bleiben gespeichert. Verwenden Sie künftig Ihren Code.</translation>
    </message>
    <message>
        <source>a minute</source>
        <translation>eine Minute</translation>
    </message>
    <message>
        <source>space</source>
        <translation>Leertaste</translation>
    </message>
    <message>
        <source>{count} hours</source>
        <translation>{count} Stunden</translation>
    </message>
    <message>
        <source>{count} minutes</source>
        <translation>{count} Minuten</translation>
    </message>
    <message>
        <source>{count} seconds</source>
        <translation>{count} Sekunden</translation>
    </message>
</context>
</TS>
