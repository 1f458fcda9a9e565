"""A few notes in three languages: enough of each for a brain to notice."""

ENGLISH = [
    "The dentist moved my appointment to the first Tuesday of the month, in the afternoon.",
    "We keep the spare key under the blue flower pot, behind the garden shed.",
    "The train to the coast leaves from platform nine and takes about two hours.",
    "My sister is allergic to peanuts, so the birthday cake must be made without them.",
    "The plumber said that the boiler is old and will not last another winter.",
    "Our quarterly report has to be with the auditors before the end of the week.",
    "The library charges a small fee for every day that a book is overdue.",
    "I promised to water the neighbours' tomatoes while they are away on holiday.",
]
GERMAN = [
    "Die Häuser am Fluss werden im Frühling von einer Firma aus dem Nachbardorf gestrichen.",
    "Unsere Fahrräder stehen hinter dem Lager, weil im Keller kein Platz mehr ist.",
    "Der Tierarzt hat gesagt, dass unser Hund abnehmen und mehr laufen muss.",
    "Die Miete für den Laden steigt im nächsten Jahr um achtzig Euro im Monat.",
    "Meine Tochter lernt seit dem Sommer Geige und übt jeden Abend eine halbe Stunde.",
    "Der Lieferant bringt den grünen Tee künftig nur noch einmal in der Woche.",
    "Für die Steuererklärung fehlen noch die Belege über die neue Heizung.",
    "Am Samstag feiern wir den Geburtstag meiner Mutter in einem Gasthof am See.",
]
CHINESE = [
    "我的护照明年三月到期，需要提前去大使馆办理新的。",
    "公司的服务器每天凌晨两点自动备份，备份保留三十天。",
    "奶奶最喜欢吃猪肉白菜馅的饺子，每年春节都要包很多。",
    "儿子的足球训练改到了星期四下午，地点还是学校操场。",
    "我们打算秋天去云南旅行，已经订好了机票和酒店。",
    "洗衣机最近总是漏水，维修师傅说需要更换一根水管。",
    "医生建议我少喝咖啡，晚上十一点以前一定要睡觉。",
    "新来的同事负责设计手机应用的界面，她以前在杭州工作。",
]
