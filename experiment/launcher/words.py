"""The first screen's own words. A study in a language that is not here gets English."""

_WORDS = {
    "complete": ("Complete sessions: {done}", "Sessions terminées : {done}"),
    "complete_of": (
        "Complete sessions: {done} of {planned}",
        "Sessions terminées : {done} sur {planned}",
    ),
    "excluded": ("Excluded: {count}", "Exclusions : {count}"),
    "computer": ("Computer {number}", "Ordinateur {number}"),
    "plan_reached": (
        "The planned number of participants has been reached.",
        "Le nombre de participants prévu est atteint.",
    ),
    "new": ("New participant", "Nouveau participant"),
    "code": ("Code (never a name)", "Code (jamais un nom)"),
    "group": ("Group", "Groupe"),
    "choose": ("Choose…", "Choisir…"),
    "group_count": ("{group} ({done} complete)", "{group} (terminées : {done})"),
    "start": ("Start the session", "Commencer la session"),
    "unfinished": ("Unfinished session", "Session inachevée"),
    "trials": ("{code}: {trials} of {planned} trials", "{code} : {trials} essais sur {planned}"),
    "resume": ("Go on with it", "La reprendre"),
    "pilot": ("Try-out", "Session d’essai"),
    "check": ("Check this computer", "Vérifier cet ordinateur"),
    "calibrate": ("Measure the screen", "Mesurer l’écran"),
    "refresh": ("Look again", "Actualiser"),
    "nothing_amiss": ("Any warnings appear here.", "Les éventuels avertissements s’affichent ici."),
    "no_backup": ("No backup folder", "Aucun dossier de sauvegarde"),
    "backup": ("Backups: {folder}", "Sauvegardes : {folder}"),
    "backup_missing": (
        "The backup folder {folder} is not there. Plug its disk in, and press “Look again”.",
        "Le dossier de sauvegarde {folder} est introuvable. Branchez son disque, puis cliquez sur "
        "« Actualiser ».",
    ),
    "backing_up": ("Bringing the backup up to date.", "Mise à jour de la sauvegarde."),
    "backed_up": ("The backup is up to date.", "La sauvegarde est à jour."),
    "damaged": (
        "Trials of {code} are missing from their file. Tell whoever runs the study, who can "
        "restore them from a backup.",
        "Des essais de {code} manquent dans leur fichier. Prévenez la personne responsable de "
        "l’étude, qui pourra les restaurer à partir d’une sauvegarde.",
    ),
    "gone": (
        "The study is no longer at {folder}. Put it back or connect its drive, and press "
        "“Look again”.",
        "L’étude n’est plus dans {folder}. Remettez-la à sa place ou reconnectez son disque, puis "
        "cliquez sur « Actualiser ».",
    ),
    "not_measured": (
        "Press “Measure the screen” first. You will need a ruler.",
        "Cliquez d’abord sur « Mesurer l’écran ». Il vous faudra une règle.",
    ),
    "no_recorder": (
        "Waiting for the recorder. In LabRecorder, press Update, tick penup, and press Start.",
        "En attente de l’enregistreur. Dans LabRecorder, cliquez sur Update, cochez penup, puis "
        "cliquez sur Start.",
    ),
    "cancel": ("Stop waiting", "Ne plus attendre"),
    "no_pilot": ("The try-out did not begin.", "La session d’essai n’a pas commencé."),
    "unchanged": ("Nothing has changed.", "Rien n’a changé."),
    "bad_code": (
        "A code has up to 32 plain letters and digits, as in {example}. It cannot begin with "
        "- or _.",
        "Un code compte au plus 32 lettres sans accent et chiffres, comme {example}. Il ne peut "
        "pas commencer par - ou _.",
    ),
    "taken": (
        "The code {code} is taken. The next free one is {example}.",
        "Le code {code} est déjà pris. Le prochain code libre est {example}.",
    ),
    "no_group": ("Choose the participant's group first.", "Choisissez d’abord le groupe."),
    "running": (
        "Running. To stop, press Escape in penup's black window.",
        "En cours. Pour arrêter, appuyez sur Échap dans la fenêtre noire de penup.",
    ),
    "finished": ("The session of {code} is complete.", "La session de {code} est terminée."),
    "stopped": (
        "The session of {code} stopped after {trials} of {planned} trials, which are saved.",
        "La session de {code} s’est arrêtée après {trials} essais sur {planned}, tous enregistrés.",
    ),
    "not_resumed": (
        "The session of {code} could not go on. It is still at {trials} of {planned} trials.",
        "La session de {code} n’a pas pu reprendre. Elle en reste à {trials} essais sur {planned}.",
    ),
    "not_begun": (
        "The session did not begin. Nothing was stored, and the code {code} is still free.",
        "La session n’a pas commencé. Rien n’est enregistré, et le code {code} reste libre.",
    ),
    "pilot_over": (
        "The try-out is over. It is not analysed.",
        "La session d’essai est finie. Elle ne sera pas analysée.",
    ),
    "done": ("Done.", "Terminé."),
    "not_ready": ("This computer is not ready.", "Cet ordinateur n’est pas prêt."),
    "failed": ("That did not work.", "Cela n’a pas fonctionné."),
    "crashed": (
        "penup stopped unexpectedly. Pass this on to whoever runs the study:",
        "penup s’est arrêté sans prévenir. Transmettez ceci à la personne responsable de l’étude :",
    ),
    "unreadable": (
        "No session can start until this is put right. Tell whoever runs the study.",
        "Aucune session ne peut commencer. Prévenez la personne responsable de l’étude.",
    ),
}


def say(language: str, key: str, **values: object) -> str:
    english, french = _WORDS[key]
    return (french if language.lower().startswith("fr") else english).format(**values)
