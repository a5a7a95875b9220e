"""What the heading of a column says about it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from cfviz.io.reading.table import Column

# Within a role, the earlier word is the better sign.
_WORDS = {
    "user": """user uid usr customer cust client member reviewer rater viewer reader listener
        visitor shopper buyer person people student player critic respondent participant subject
        friend profile account household judge employee learner usuario utilisateur benutzer nutzer
        kunde cliente utente gebruiker utilizador uzytkownik anvandare пользователь клиент 用户
        客户 ユーザー 사용자 u author email e session name nom nombre nome naam""",
    "item": """item iid movie mid film product prod book isbn asin sku stock song track anime game
        joke business restaurant place hotel recipe beer wine course article video show app content
        news post venue location page url problem artist album attraction destination dish drink
        pelicula producto articulo produit produkt artikel prodotto produto filme livre libro livro
        buch фильм фильма товар книга 电影 影片 图书 歌曲 商品 物品 映画 영화
        title titel titre titulo titolo""",
    "rating": """rating rate rated score star overall grade vote mark preference pref like liked r
        recommended recommendation
        bewertung note nota puntuacion calificacion valoracion evaluation avaliacao voto valutazione
        beoordeling ocena betyg sterne оценка рейтинг 评分 评价 評価 평점""",
    "count": """count cnt play playcount listen click view purchase quantity qty frequency freq
        visit event interaction weight playtime hours minutes times anzahl menge cantidad""",
    "time": """timestamp ts tstamp time datetime date unixtime created updated when day datum fecha
        data zeit zeitstempel horodateur дата 时间 日時""",
    "genre": "genre category categorie class",
    "summary": """mean average avg total sum subtotal count median std stdev sd variance mittelwert
        durchschnitt summe gesamt moyenne somme promedio media gemiddelde totaal totale""",
    "trait": """age gender sex male female occupation zip zipcode postcode year yob country phone
        comment remark price cost amount runtime duration budget rank position progress alter
        geschlecht edad sexo sexe section cohort semester grade status finished group team device
        channel platform source browser store shop branch region aisle department dow weekday
        hour minute week month quarter season episode size discount fold split class cluster
        education income sibling""",
    "rank": "rank ranking ranked rang platz position place",
}
_RANKS = {role: {w: n for n, w in enumerate(words.split())} for role, words in _WORDS.items()}
_ID = {"id", "idx", "index", "key", "code", "no", "nr", "number", "num", "hash", "uuid", "guid"}
_FILLER = _ID | {"the", "of", "your", "my", "is", "at", "on", "de", "du", "del", "address", "s"}
_PERSONAL = {"age", "gender", "sex", "male", "female", "occupation", "geschlecht", "sexo", "sexe"}
_PERSONAL |= {"section", "cohort", "semester", "status", "finished", "group", "team", "year"}
_PERSONAL |= {"class", "cluster", "education", "income", "sibling"}
_CRITICS = {"imdb", "tmdb", "metacritic", "metascore", "tomatometer"}
_OF_OTHERS = {*_RANKS["summary"], *_CRITICS}
_OF_OTHERS |= {"release", "released", "birth", "published", "predicted", "helpful", "num", "n"}


class Sign(NamedTuple):
    """How well a heading names a role. Less is better."""

    qualified: bool  # "food rating", not "rating"
    rank: int
    spelled_out: bool  # "user name", not "user id"


@lru_cache(maxsize=4096)
def words(heading: str) -> tuple[str, ...]:
    """The words of a heading, without case, accents, types and units.

    >>> words("movieId"), words("user_id:token"), words("Película"), words("Rating (1-5)")
    (('movie', 'id'), ('user', 'id'), ('pelicula',), ('rating',))
    """
    if re.match(r"'*[=@]", heading):
        return ()  # =SUM(A1) is a label like any other
    bare = re.sub(r":(token|float)\w*$|\s*[(\[][^()\[\]]*[)\]]$", "", heading[:200])
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare)
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced)).casefold()
    found = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", plain))
    return tuple(part for word in found for part in _parts(word))


def _parts(word: str) -> tuple[str, ...]:
    """Split "userid" and "playcounts", and take the plural off known words."""
    if word in _KNOWN:
        return (word,)
    if word.removesuffix("s") in _KNOWN:
        return (word[:-1],)
    for cut in range(2, min(len(word), 12)):
        if word[:cut] in _KNOWN and word[cut:] in _ENDINGS:
            return word[:cut], word[cut:]
    return (word,)


_KNOWN = {word for ranks in _RANKS.values() for word in ranks} | _ID
_KNOWN |= {"review", "invoice", "order", "transaction", "row", "label"}
_ENDINGS = {"id", "name", "title", "code", "rating", "score", "count", "date", "time", "名", "名称"}


def sign(heading: str, role: str) -> Sign | None:
    """How well a heading names the role, going by its last word that matters."""
    every = words(heading)
    core = [word for word in every if word not in _FILLER]
    if len(core) > 1 and core[-1] in ("name", "title", "mail", "名", "名称"):
        core.pop()
    ranks = _RANKS[role]
    if not core or core[-1] not in ranks or (len(core) > 1 and len(core[-1]) == 1):
        return None
    has_id = not _ID.isdisjoint(every[-1:])
    if role not in ("user", "item") and has_id:
        return None
    if role in ("rating", "time") and is_of_others(heading):
        return None
    if len(core) > 1 and core[-1] in ("asin", "isbn", "sku"):  # "parent_asin" outranks "title"
        return Sign(False, ranks["stock"], True)
    return Sign(len(core) > 1, ranks[core[-1]], not has_id)


def is_named(heading: str, *roles: str) -> bool:
    """Whether the heading is a role's name and nothing else."""
    return any((found := sign(heading, role)) and not found.qualified for role in roles)


def names_people(heading: str) -> bool:
    """Whether it is like "Customer", and not like "Name" or "Author", which items have too."""
    found = sign(heading, "user")
    return found is not None and found.rank < _RANKS["user"]["author"]


def is_id(heading: str) -> bool:
    """Whether it is like "ID", "Order id" or "Member no.", and not like "Dr. No"."""
    every = words(heading)
    if heading == "#" or every[:1] == ("unnamed",) or every in (("row",), ("row", "label")):
        return True
    return every[-1:] == ("id",) or (bool(_ID & set(every[-1:])) and _KNOWN.issuperset(every))


def is_title(heading: str) -> bool:
    """Whether it is like "Product name" or "Description"."""
    *before, last = words(heading) or [""]
    if last in ("description", "desc", "bezeichnung"):
        return not before or sign(" ".join(before), "item") is not None
    return last in ("title", "name") and sign(heading, "item") is not None


def corner_role(heading: str, plainly: bool = False) -> str | None:
    """What the top left cell of a matrix calls the rows, also in a form such as "user/item"."""
    rows, names = re.split(r"[\\/|↓]", heading)[0], is_named if plainly else sign
    return next((role for role in ("item", "user") if names(rows, role)), None)


def is_of_others(heading: str) -> bool:
    """Whether it is like "IMDb rating" or "Release date", which are not the user's own."""
    return not _OF_OTHERS.isdisjoint(words(heading))


def is_personal(heading: str) -> bool:
    """Whether it is a trait of people that no item is called."""
    return is_named(heading, "trait") and not _PERSONAL.isdisjoint(words(heading))


def asks_about_you(heading: str) -> bool:
    """Whether it is like "How old are you?", and not "How do you like Up?" or "Who Are You?"."""
    asks = re.fullmatch(r"(?i)(how|what|which)\b.*\byour?\b.*\?", heading[:200])
    return bool(asks) and _RANKS["rating"].keys().isdisjoint(words(heading))


def is_summary(heading: str) -> bool:
    """Whether it is like "Grand total" or "Pearson", and not like "Mean Girls"."""
    every = set(words(heading))
    beside = {"score", "user", "item", "movie", "film", "row", "column", "per"}
    beside |= {"grand", "overall", "standard", "dev", "n", *_FILLER}
    signs = {*_RANKS["summary"], *_CRITICS, "deviation", "rating", "rated"}
    working = re.match(r"(?i)(cosine|pearson|similarity|correlation|sim (to|with))\b", heading)
    return bool(working or (every & signs and every <= signs | beside))


def is_only_a_statistic(heading: str) -> bool:
    """Whether it is like "Median", and not like "Total" or "Mean", which may be somebody's name."""
    return not {"median", "mode", "average", "avg"}.isdisjoint(words(heading))


def best_named(columns: Iterable[Column], role: str) -> list[Column]:
    """The columns whose headings name the role best: one, unless there is a tie."""
    signs = {column: found for column in columns if (found := sign(column.heading, role))}
    return [column for column, found in signs.items() if found == min(signs.values())]
