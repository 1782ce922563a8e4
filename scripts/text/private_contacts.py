"""Personal email addresses and phone numbers. `plain` is the text folded to ASCII, with its positions unchanged."""

import re
from collections.abc import Iterator
from itertools import chain

from .private_secrets import MASK

_DOMAIN = re.compile(r"@((?:[A-Za-z0-9][A-Za-z0-9-]{0,62}+\.){1,6}[A-Za-z]{2,24}+)(?![\w@]|:[\w~/])")
_MAILBOX = re.compile(r"[A-Za-z0-9][\w.+%-]*+\Z")
_NOT_A_MAIL_DOMAIN = re.compile(
    r"(?:^|\.)(?:example\w*|sample|test|invalid|local|localhost|localdomain|internal|domain|company|hoge\w*|foo|bar|acme"
    r"|(?:your|my)-?(?:domain|company|site|app|server|host)|server|host|x{2,}|abc|xyz(?=\.)|gserviceaccount)(?:\.|$)"
    r"|\.(?:png|jpe?g|gif|svg|webp|js|ts|css|json|service|socket|t|shape|dot|transpose|weight|data)$|^v?\d+\.(?:\d|beta|alpha|rc)"
)
_NOT_A_PERSON = re.compile(
    r"(?:info|support|contact|help|helpdesk|sales|admin|administrator|office|press|media|pr|hr|jobs|careers|recruit"
    r"|billing|security|privacy|legal|abuse|postmaster|webmaster|hostmaster|(?:do-?)?not?[_-]?reply|hello|team|service"
    r"|customer\w*|feedback|inquir(?:y|ies)|enquir(?:y|ies)|toiawase|marketing|news|newsletter|orders?|root|git|ubuntu"
    r"|editor|notifications?)(?:[._+-].*)?"
    r"|(?:(?:your|my)[._-]?)?(?:user|name|user[._-]?name|e?mail|address|account|e?mail[._-]?address|id)\d?"
    r"|(?:example|sample|test|dummy|hoge|fuga|foo|bar|abc|xyz|someone|you|sender|recipient)\d{0,3}"
    r"|x+|a+|lorem[._-]?ipsum|(?:john|jane)[._-]?doe|first(?:name)?[._-]last(?:name)?"
)
_LOGIN_OR_HANDLE = re.compile(r"""(?:://[^\s\0?"]*+|\b(?:ssh|sftp) +(?:-\w+ +(?:[^\s-]\S* +)?)*|@)\Z""")

_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_FEWEST_DIGITS = b"0" * 9
_NUMBERS = re.compile(r"[+(0-9][0-9 ().-]{9,}+")
_PHONE = re.compile(
    r"(?=[+(\d])(?:(?<=(?i:tel))|(?<=(?i:tel)-)|(?<![\w$+])(?<!\d[./-])(?<![A-Za-z\d][A-Z\d]-))(?:"
    r"(?P<international>\(?(?:\+|00(?=98|81))[1-9](?:[ ().-]{0,3}+\d){7,14})"
    r"|(?P<national>\(?0[1-9](?:[ ().-]{0,3}+\d){8,9})"
    r"|(?P<american>(?:1[ .-]?)?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-]?)[2-9]\d\d[ .-]?\d{4})"
    r")(?![\w%]|[.-]\d| ?(?:[mkµ]?g|m[lL]|IU|mm|units)\b)"
)
_GROUP = re.compile(r"\d+")
_AMERICAN_LAYOUT = re.compile(r"\d{3}(?:\) ?\d{3}[ .-]|-\d{3}-|\.\d{3}\.)\d{4}")
_MADE_UP = re.compile(r"1234567|2345678|9876543|(\d)\1{6}|(\d)\2{3}(\d)\3{3}$|^\d{3}555\d{4}$")
_PHONE_WORD = re.compile(
    r"phone|\b(?:tel|call|my cell|mobile|text me|reach me|contact|fax|whatsapp)\b"
    r"|電話|携帯|連絡|ＴＥＬ|☎|تلفن|تماس|موبایل|همراه",
    re.IGNORECASE,
)
_OTHER_NUMBER = re.compile(
    r"(?:isbn|issn|doi|ndc|\bid|order|serial|invoice|tracking|account|注文|口座|伝票|追跡|会員|型番|品番|شابک|پستی|ملی)"
    r"(?:-1[03]|番号|コード| number| no\.| is)?[\s:：#は]{0,3}\Z",
    re.IGNORECASE,
)
_ORGANISATION = re.compile(
    r"(?:hot|help|life|crisis )line|cent(?:er|re)\b|poison|hospital|clinic|department|ministry|embassy|police|agency"
    r"|media\b|press\b|customer|headquarters|switchboard|samaritans|窓口|センター|相談|ダイヤル|ホットライン|いのちの電話|110番|代表|役所|役場"
    r"|病院|保健所|警察|大使館|協会|[省庁局課]|اورژانس|بیمارستان|مرکز|سازمان|وزارت|سفارت|سامانه|پشتیبانی",
    re.IGNORECASE,
)
_PERSON = re.compile(
    r"\b(?:my|me|his|her|home|cell|mobile)\b|私|僕|自宅|実家|携帯|さん|[母父兄姉弟妹妻]|منزل|\bمن\b", re.IGNORECASE
)


def find_emails(plain: str) -> Iterator[tuple[str, str, str]]:
    for match in _DOMAIN.finditer(plain) if "@" in plain else ():
        mailbox = _MAILBOX.search(plain, max(0, match.start() - 64), match.start())
        if not mailbox or _NOT_A_MAIL_DOMAIN.search(match[1].lower()) or _NOT_A_PERSON.fullmatch(mailbox[0].lower()):
            continue
        if not _LOGIN_OR_HANDLE.search(plain, max(0, mailbox.start() - 100), mailbox.start()):
            yield "a personal email address", mailbox[0] + match[0], f"{mailbox[0][0]}{MASK}@{MASK}"


def find_phones(plain: str, text: str) -> Iterator[tuple[str, str, str]]:
    if _FEWEST_DIGITS not in plain.encode().translate(_DIGITS_AS_ZEROS, b" ().-"):
        return
    # The slow pattern reads only stretches of digits, and the unit that may follow them.
    stretches = (_PHONE.finditer(plain, each.start(), each.end() + 7) for each in _NUMBERS.finditer(plain))
    for match in chain.from_iterable(stretches):
        before = text[max(0, match.start() - 40) : match.start()]
        after = text[match.end() : match.end() + 20]
        if not _OTHER_NUMBER.search(before) and (number := _personal_number(match, before, after)):
            yield "a personal phone number", number, MASK + number[-2:]


def _personal_number(match: re.Match[str], before: str, after: str) -> str | None:
    """The number without its country code, if it is a real one and may be a person's."""
    import phonenumbers
    from phonenumbers import PhoneNumberType as Type

    is_called_a_phone = bool(_PHONE_WORD.search(f"{before} {after}"))
    if not (is_called_a_phone or _has_phone_layout(match)):
        return None
    written = match[0]
    # A number that follows after a space may have been taken in, so try without it too.
    for candidate in dict.fromkeys((written, written.rsplit(" ", 1)[0])):
        for region in ("US",) if match["american"] else ("JP", "IR") if match["national"] else ("IR",):
            try:
                number = phonenumbers.parse(candidate, region)
            except phonenumbers.NumberParseException:
                continue
            kind, digits = phonenumbers.number_type(number), str(number.national_number)
            if kind == Type.UNKNOWN or (match["national"] and len(digits) < 9):
                continue
            if _MADE_UP.search(digits):
                return None
            if kind in (Type.MOBILE, Type.PERSONAL_NUMBER):
                return digits
            # Only the words nearby tell a home's line from an office's.
            is_public = _ORGANISATION.search(f"{before} {after}") and not _PERSON.search(before)
            is_line = kind in (Type.FIXED_LINE, Type.FIXED_LINE_OR_MOBILE, Type.VOIP)
            return digits if is_line and not is_public else None
    return None


def _has_phone_layout(match: re.Match[str]) -> bool:
    """Whether the digits are grouped as a phone number's are, and not as a date's or a table's."""
    written, groups = match[0], _GROUP.findall(match[0])
    if match["american"]:
        return bool(_AMERICAN_LAYOUT.search(written))
    if match["international"]:
        return written.count(".") != 1
    if len(groups) == 1:
        return len(groups[0]) == 11 and groups[0].startswith(("070", "080", "09"))
    if groups[0].startswith("09") and len(groups[0]) == 4 and len(groups) <= 4:
        return True
    return len(groups) <= 3 and len(groups[-1]) >= 4 and written.count(".") != 1
