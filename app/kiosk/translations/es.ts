<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="es" sourcelanguage="en">
<context>
    <name>visitor</name>
    <message>
        <source>A PIN has just been set at another station. Use that one.</source>
        <translation>Se acaba de fijar un PIN en otro terminal. Use ese.</translation>
    </message>
    <message>
        <source>As you typed it when you registered.</source>
        <translation>Tal como lo escribió al registrarse.</translation>
    </message>
    <message>
        <source>Back</source>
        <translation>Atrás</translation>
    </message>
    <message>
        <source>Backspace</source>
        <translation>Retroceso</translation>
    </message>
    <message>
        <source>Camera view</source>
        <translation>Imagen de la cámara</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>Cancelar</translation>
    </message>
    <message>
        <source>Change language: {language}</source>
        <translation>Cambiar de idioma: {language}</translation>
    </message>
    <message>
        <source>Check in instead</source>
        <translation>Cambiar a entrada</translation>
    </message>
    <message>
        <source>Check out instead</source>
        <translation>Cambiar a salida</translation>
    </message>
    <message>
        <source>Checked in at {time}.</source>
        <translation>Entrada registrada a las {time}.</translation>
    </message>
    <message>
        <source>Checked out at {time}.</source>
        <translation>Salida registrada a las {time}.</translation>
    </message>
    <message>
        <source>Choose a code</source>
        <translation>Elija un código</translation>
    </message>
    <message>
        <source>Come a little closer</source>
        <translation>Acérquese un poco</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>Listo</translation>
    </message>
    <message>
        <source>Erase everything</source>
        <translation>Borrar todo</translation>
    </message>
    <message>
        <source>Erase only my face</source>
        <translation>Borrar solo mi cara</translation>
    </message>
    <message>
        <source>Erase the record of {name}?</source>
        <translation>¿Borrar la ficha de {name}?</translation>
    </message>
    <message>
        <source>Everything is erased after 1 day without a visit.</source>
        <translation>Todo se borra tras 1 día sin visitas.</translation>
    </message>
    <message>
        <source>Everything is erased after {count} days without a visit.</source>
        <translation>Todo se borra tras {count} días sin visitas.</translation>
    </message>
    <message>
        <source>Everything means your name, pictures and visits, at every station. This cannot be undone.</source>
        <translation>«Todo» incluye su nombre, fotos y visitas, en todos los terminales. No se puede deshacer.</translation>
    </message>
    <message>
        <source>Face recognition is being updated. Please try again in a few minutes.</source>
        <translation>El reconocimiento facial se está actualizando. Vuelva a intentarlo en unos minutos.</translation>
    </message>
    <message>
        <source>Face recognition is being updated ({percent}%). Please use your code.</source>
        <translation>El reconocimiento facial se está actualizando ({percent} %). Use su código.</translation>
    </message>
    <message>
        <source>Face the camera</source>
        <translation>Póngase de frente a la cámara</translation>
    </message>
    <message>
        <source>Find more even light on your face</source>
        <translation>Busque una luz más uniforme en la cara</translation>
    </message>
    <message>
        <source>Finish registering</source>
        <translation>Completar el registro</translation>
    </message>
    <message>
        <source>Forget me</source>
        <translation>Olvidarme</translation>
    </message>
    <message>
        <source>Getting ready…</source>
        <translation>Preparando…</translation>
    </message>
    <message>
        <source>Goodbye</source>
        <translation>Adiós</translation>
    </message>
    <message>
        <source>Goodbye, {name}</source>
        <translation>Adiós, {name}</translation>
    </message>
    <message>
        <source>Hello, {name}</source>
        <translation>Hola, {name}</translation>
    </message>
    <message>
        <source>Hold still</source>
        <translation>No se mueva</translation>
    </message>
    <message>
        <source>I agree</source>
        <translation>Acepto</translation>
    </message>
    <message>
        <source>Is this you?</source>
        <translation>¿Es usted?</translation>
    </message>
    <message>
        <source>Is this your record?</source>
        <translation>¿Es esta su ficha?</translation>
    </message>
    <message>
        <source>It checks you in when your face does not.</source>
        <translation>Sirve cuando no se reconoce su cara.</translation>
    </message>
    <message>
        <source>It guards the settings, the people and the log.</source>
        <translation>Protege los ajustes, las personas y el historial.</translation>
    </message>
    <message>
        <source>It has {count} digits. No code? Ask the operator.</source>
        <translation>Tiene {count} cifras. ¿Sin código? Consulte al responsable.</translation>
    </message>
    <message>
        <source>Keep this picture</source>
        <translation>Guardar esta foto</translation>
    </message>
    <message>
        <source>Keep your face uncovered</source>
        <translation>No se cubra la cara</translation>
    </message>
    <message>
        <source>Logo</source>
        <translation>Logotipo</translation>
    </message>
    <message>
        <source>Look at the camera</source>
        <translation>Mire a la cámara</translation>
    </message>
    <message>
        <source>Look at the camera to check in or out.</source>
        <translation>Mire a la cámara para registrar su entrada o salida.</translation>
    </message>
    <message>
        <source>Look at the camera to check in.</source>
        <translation>Mire a la cámara para registrar su entrada.</translation>
    </message>
    <message>
        <source>Look down</source>
        <translation>Mire hacia abajo</translation>
    </message>
    <message>
        <source>Look up</source>
        <translation>Mire hacia arriba</translation>
    </message>
    <message>
        <source>May the station keep this picture, to recognise you next time?</source>
        <translation>¿Puede el terminal guardar esta foto para reconocerle la próxima vez?</translation>
    </message>
    <message>
        <source>Move back a little</source>
        <translation>Aléjese un poco</translation>
    </message>
    <message>
        <source>Next</source>
        <translation>Seguir</translation>
    </message>
    <message>
        <source>Next time, just look at the camera.</source>
        <translation>La próxima vez, solo mire a la cámara.</translation>
    </message>
    <message>
        <source>Next time, use your name and code.</source>
        <translation>La próxima vez, use su nombre y su código.</translation>
    </message>
    <message>
        <source>No accent</source>
        <translation>Sin acento</translation>
    </message>
    <message>
        <source>No head turn was seen</source>
        <translation>No se vio ningún giro de cabeza</translation>
    </message>
    <message>
        <source>No, I am new</source>
        <translation>No, es mi primera vez</translation>
    </message>
    <message>
        <source>No, thanks</source>
        <translation>No, gracias</translation>
    </message>
    <message>
        <source>Not recognised</source>
        <translation>No le reconocemos</translation>
    </message>
    <message>
        <source>Nothing can be recorded just now. The station keeps trying.</source>
        <translation>Ahora no se puede registrar nada. El terminal sigue intentándolo.</translation>
    </message>
    <message>
        <source>Nothing is recorded for this visit.</source>
        <translation>No se ha registrado esta visita.</translation>
    </message>
    <message>
        <source>Nothing was changed. If you have never registered, ask the operator, or go on without a face.</source>
        <translation>No se ha cambiado nada. Si nunca se ha registrado, consulte al responsable o siga sin su cara.</translation>
    </message>
    <message>
        <source>Nothing was kept. Be alone in the picture, and keep your head level.</source>
        <translation>No se ha guardado nada. Salga a solas en la imagen y mantenga la cabeza recta.</translation>
    </message>
    <message>
        <source>Offline. You can check in as usual. Registration is paused.</source>
        <translation>Sin conexión. Puede registrar su entrada como siempre. Las altas están en pausa.</translation>
    </message>
    <message>
        <source>Once more</source>
        <translation>Otra vez</translation>
    </message>
    <message>
        <source>One person only, please</source>
        <translation>Solo una persona, por favor</translation>
    </message>
    <message>
        <source>One-time code</source>
        <translation>Código de un solo uso</translation>
    </message>
    <message>
        <source>Opening the camera…</source>
        <translation>Abriendo la cámara…</translation>
    </message>
    <message>
        <source>Operator</source>
        <translation>Responsable</translation>
    </message>
    <message>
        <source>Operator PIN</source>
        <translation>PIN del responsable</translation>
    </message>
    <message>
        <source>Or use your code.</source>
        <translation>O use su código.</translation>
    </message>
    <message>
        <source>Out of service</source>
        <translation>Fuera de servicio</translation>
    </message>
    <message>
        <source>Please choose another code.</source>
        <translation>Elija otro código.</translation>
    </message>
    <message>
        <source>Please type a name.</source>
        <translation>Escriba un nombre.</translation>
    </message>
    <message>
        <source>Please use your code.</source>
        <translation>Use su código.</translation>
    </message>
    <message>
        <source>Ready for the next person.</source>
        <translation>Puede pasar la siguiente persona.</translation>
    </message>
    <message>
        <source>Register</source>
        <translation>Registrarme</translation>
    </message>
    <message>
        <source>Register without a face</source>
        <translation>Registrarme sin mi cara</translation>
    </message>
    <message>
        <source>Register, or use your code.</source>
        <translation>Regístrese o use su código.</translation>
    </message>
    <message>
        <source>Registration is not open here. Please ask the operator.</source>
        <translation>Aquí el registro no está abierto. Consulte al responsable.</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>Guardar</translation>
    </message>
    <message>
        <source>Set the operator PIN</source>
        <translation>Fije el PIN del responsable</translation>
    </message>
    <message>
        <source>Shift</source>
        <translation>Mayúsculas</translation>
    </message>
    <message>
        <source>Sorry about that</source>
        <translation>Disculpe</translation>
    </message>
    <message>
        <source>Starting</source>
        <translation>Iniciando</translation>
    </message>
    <message>
        <source>Thank you</source>
        <translation>Gracias</translation>
    </message>
    <message>
        <source>That code is no longer valid. Ask the operator.</source>
        <translation>El código ya no es válido. Consulte al responsable.</translation>
    </message>
    <message>
        <source>That code is not valid, or has been used. Ask the operator.</source>
        <translation>El código no es válido o ya se ha usado. Consulte al responsable.</translation>
    </message>
    <message>
        <source>That did not go through</source>
        <translation>No se ha podido completar</translation>
    </message>
    <message>
        <source>That is not the PIN.</source>
        <translation>Ese no es el PIN.</translation>
    </message>
    <message>
        <source>That is too easy to guess. Avoid runs and repeats.</source>
        <translation>Es demasiado fácil de adivinar. Evite series y repeticiones.</translation>
    </message>
    <message>
        <source>That name and code do not match.</source>
        <translation>El nombre y el código no coinciden.</translation>
    </message>
    <message>
        <source>That’s not me</source>
        <translation>No soy yo</translation>
    </message>
    <message>
        <source>The camera cannot see your whole face. You can also use your code.</source>
        <translation>La cámara no ve toda su cara. También puede usar su código.</translation>
    </message>
    <message>
        <source>The camera is not working. Please use your code.</source>
        <translation>La cámara no funciona. Use su código.</translation>
    </message>
    <message>
        <source>The camera lost sight of you</source>
        <translation>La cámara ha dejado de verle</translation>
    </message>
    <message>
        <source>The face changed halfway</source>
        <translation>La cara cambió durante la captura</translation>
    </message>
    <message>
        <source>The operator must approve your registration. Then this visit counts, and you can check in.</source>
        <translation>El responsable debe aprobar su registro. Entonces contará esta visita y podrá registrar su entrada.</translation>
    </message>
    <message>
        <source>The operator will look at it first.</source>
        <translation>El responsable la revisará primero.</translation>
    </message>
    <message>
        <source>The picture is kept.</source>
        <translation>La foto se ha guardado.</translation>
    </message>
    <message>
        <source>The pictures do not match this record. Ask the operator for a one-time code.</source>
        <translation>Las fotos no coinciden con esta ficha. Pida al responsable un código de un solo uso.</translation>
    </message>
    <message>
        <source>The pictures were not clear enough</source>
        <translation>Las fotos no eran lo bastante nítidas</translation>
    </message>
    <message>
        <source>The station will greet you by it.</source>
        <translation>El terminal le saludará con él.</translation>
    </message>
    <message>
        <source>The turns did not match</source>
        <translation>Los giros no coinciden</translation>
    </message>
    <message>
        <source>The turns did not match. Please use your code.</source>
        <translation>Los giros no coinciden. Use su código.</translation>
    </message>
    <message>
        <source>The two differ. Please start again.</source>
        <translation>No coinciden. Empiece de nuevo.</translation>
    </message>
    <message>
        <source>There is already a record for {name}.</source>
        <translation>Ya hay una ficha a nombre de {name}.</translation>
    </message>
    <message>
        <source>This closes in {count} s. Touch the screen to go on.</source>
        <translation>Se cierra en {count} s. Toque la pantalla para seguir.</translation>
    </message>
    <message>
        <source>This face is already registered</source>
        <translation>Esta cara ya está registrada</translation>
    </message>
    <message>
        <source>This face is already registered. Ask the operator.</source>
        <translation>Esta cara ya está registrada. Consulte al responsable.</translation>
    </message>
    <message>
        <source>This record has already been claimed. Use your code, or ask the operator.</source>
        <translation>Esta ficha ya está activada. Use su código o consulte al responsable.</translation>
    </message>
    <message>
        <source>This shows that you are here in person.</source>
        <translation>Así se comprueba que está aquí en persona.</translation>
    </message>
    <message>
        <source>This station keeps your name, your code in scrambled form, the times of your visits and, if you agree, pictures of your face. They are used to recognise you here and to record your attendance.

You can erase all of it at any time with “Forget me”.</source>
        <translation>Este terminal guarda su nombre, su código en forma ilegible, las horas de sus visitas y, si lo acepta, fotos de su cara. Se usan para reconocerle aquí y registrar su asistencia.

Puede borrarlo todo en cualquier momento con «Olvidarme».</translation>
    </message>
    <message>
        <source>This takes a few seconds.</source>
        <translation>Tarda unos segundos.</translation>
    </message>
    <message>
        <source>To erase your record, or only your face. No code? Ask the operator.</source>
        <translation>Para borrar su ficha o solo su cara. ¿Sin código? Consulte al responsable.</translation>
    </message>
    <message>
        <source>Too many tries. Wait {duration}, or ask the operator.</source>
        <translation>Demasiados intentos. Espere {duration} o consulte al responsable.</translation>
    </message>
    <message>
        <source>Try again</source>
        <translation>Reintentar</translation>
    </message>
    <message>
        <source>Turn a little to your left</source>
        <translation>Gire un poco a su izquierda</translation>
    </message>
    <message>
        <source>Turn a little to your right</source>
        <translation>Gire un poco a su derecha</translation>
    </message>
    <message>
        <source>Turn to your left</source>
        <translation>Gire a su izquierda</translation>
    </message>
    <message>
        <source>Turn to your right</source>
        <translation>Gire a su derecha</translation>
    </message>
    <message>
        <source>Turn your head left and right</source>
        <translation>Gire la cabeza a ambos lados</translation>
    </message>
    <message>
        <source>Type the same digits again.</source>
        <translation>Vuelva a escribir las mismas cifras.</translation>
    </message>
    <message>
        <source>Use my code</source>
        <translation>Usar mi código</translation>
    </message>
    <message>
        <source>Use my face next time</source>
        <translation>Usar mi cara la próxima vez</translation>
    </message>
    <message>
        <source>Use {minimum} to {maximum} digits.</source>
        <translation>Use de {minimum} a {maximum} cifras.</translation>
    </message>
    <message>
        <source>Welcome</source>
        <translation>Le damos la bienvenida</translation>
    </message>
    <message>
        <source>Welcome, {name}</source>
        <translation>Le damos la bienvenida, {name}</translation>
    </message>
    <message>
        <source>What is kept</source>
        <translation>Qué se guarda</translation>
    </message>
    <message>
        <source>Yes, it is mine</source>
        <translation>Sí, es mía</translation>
    </message>
    <message>
        <source>You are already checked in.</source>
        <translation>Su entrada ya está registrada.</translation>
    </message>
    <message>
        <source>You are already checked out.</source>
        <translation>Su salida ya está registrada.</translation>
    </message>
    <message>
        <source>You are registered and checked in.</source>
        <translation>Registro completado y entrada anotada.</translation>
    </message>
    <message>
        <source>You are registered. Next time, just look at the camera.</source>
        <translation>Registro completado. La próxima vez, solo mire a la cámara.</translation>
    </message>
    <message>
        <source>Your code</source>
        <translation>Su código</translation>
    </message>
    <message>
        <source>Your name</source>
        <translation>Su nombre</translation>
    </message>
    <message>
        <source>Your one-time code</source>
        <translation>Su código de un solo uso</translation>
    </message>
    <message>
        <source>Your picture</source>
        <translation>Su foto</translation>
    </message>
    <message>
        <source>Your pictures are erased</source>
        <translation>Sus fotos se han borrado</translation>
    </message>
    <message>
        <source>Your record has been erased.</source>
        <translation>Su ficha se ha borrado.</translation>
    </message>
    <message>
        <source>Your visits are kept. Next time, use your code.</source>
        <translation>Sus visitas se conservan. La próxima vez, use su código.</translation>
    </message>
    <message>
        <source>a minute</source>
        <translation>un minuto</translation>
    </message>
    <message>
        <source>space</source>
        <translation>espacio</translation>
    </message>
    <message>
        <source>{count} hours</source>
        <translation>{count} horas</translation>
    </message>
    <message>
        <source>{count} minutes</source>
        <translation>{count} minutos</translation>
    </message>
    <message>
        <source>{count} seconds</source>
        <translation>{count} segundos</translation>
    </message>
</context>
</TS>
