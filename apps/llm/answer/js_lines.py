"""Tells a line of JavaScript from a line of prose, between top-level statements where no fence shows the end.

Code never has two plain words side by side, and prose rarely opens like a statement.
"""

import re

_KEYWORDS = (
    "as async await case catch class const default delete do else export extends finally for from function get if "
    "import in instanceof let new of return set static switch throw try typeof var void while yield"
)
_KEYWORD = rf"(?:{_KEYWORDS.replace(' ', '|')})\b"
_GLOBALS = "Object Array Map Set Math JSON String Number Symbol Promise Reflect console globalThis module"
_S = r"[^\S\n]"

# What can be nothing but code.
DECLARATION = (
    rf"(?:export{_S}++(?:default{_S}*+)?)?(?:"
    rf"(?:async{_S}++)?function\b[\s*]{{0,9}}[\w$]*+{_S}*+\("
    rf"|class\b{_S}*+(?:[\w$]++{_S}*+)?(?:extends{_S}[^\n{{]{{1,80}})?\s{{0,9}}\{{"
    rf"|(?:const|let|var){_S}++(?:[\[{{]|[\w$]++{_S}*+[=;]))"
    rf"|export{_S}*+(?:default{_S}*+)?[\[{{(*]|import{_S}*+[{{*\"']|//|/\*"
)
_DECLARATION = re.compile(DECLARATION)
_LITERAL = re.compile(
    r"\"(?:[^\"\\]|\\.)*+\"|(?<!\w)'(?:[^'\\]|\\.)*+'|(?<=[\w(=,:? ])`[^`]*+`?"
    r"|//.*|/\*.*|(?<=[(=,] )/.*/|(?<=[(=,])/.*/"
)
_TWO_WORDS = re.compile(rf"(?:(?<![\w$])(?!{_KEYWORD})[\w$]++|\)) ++(?!{_KEYWORD})[^\W\d]")
_CONTROL = re.compile(r"(?:if|for|while|switch|catch|for await) ?\(|(?:else|try|do|finally)\b(?: ?\{| if ?\(|$)")
_STATEMENT = re.compile(
    rf"{_KEYWORD}|[\w$]++(?:\??\.[\w$]++)*+(?:[(\[`]|\+\+|--| ?[-+*/|&?]{{0,2}}=)|[;{{}})\]]|\((?:\(|async)"
    r"|[\"']use strict|.*[;{(\[]$"
)
_SENTENCE_END = re.compile(r"(?:[.!]|\w[:?])$")
_OPERATOR = re.compile(r"\??\.[A-Za-z_$]|[?:,]|&&|\|\||[-+*/%<>=|&^]{1,3} +\S")
_CHAIN = re.compile(r"[^\S\n]*+[\w$.]++\n[^\S\n]*+\??\.[\w$]++\(")
_WORD = re.compile(r"[\w$]+")
_DECLARED = re.compile(r"^(?:(?:async )?function\*? |class |(?:const|let|var) )([\w$]+) ?[(={]|^export default\b", re.M)


def is_statement(line: str) -> bool:
    line = " ".join(line.split())
    if _DECLARATION.match(line) or _CONTROL.match(line) or line.startswith(("!function", "(function", "#!")):
        return True
    code = _LITERAL.sub('""', line).removesuffix(' ""')
    if _TWO_WORDS.search(code) or _SENTENCE_END.search(code):
        return False
    return bool(_STATEMENT.match(line) or _STATEMENT.match(code))


def starts_chain(text: str, position: int) -> bool:
    """A lone name is code when the next line calls one of its methods."""
    return bool(_CHAIN.match(text, position))


def continues_expression(line: str) -> bool:
    indented = line[:1].isspace()
    return bool(_OPERATOR.match(line.strip())) and (indented or not _TWO_WORDS.search(_LITERAL.sub('""', line)))


def is_start_of_statement(line: str, earlier_code: str) -> bool:
    """Whether the line on which an answer stops could have grown into a statement."""
    first = _WORD.match(line.strip())
    if not first:
        return line.strip() in ("/", "(", "[", '"', "'", ".", "?", ":", "+", "&", "&&", "|", "||")
    if len(line.split()) > 1:
        return first[0] in _KEYWORDS.split() and not _TWO_WORDS.search(line)
    known = [*_KEYWORDS.split(), *_GLOBALS.split(), *_DECLARED.findall(earlier_code)]
    return any(word.startswith(first[0]) for word in known)


def stray_code(content: str, after: str) -> str | None:
    """A line in the text after a file that declares something which the file lacks."""
    needed: set[str] | None = None
    exports = "export default" in content
    for declared in _DECLARED.finditer(after):
        if needed is None:
            needed = set(re.findall(r"(?<![\w$.])[\w$]+", content)) - set(_DECLARED.findall(content))
        if declared[1] in needed or not (declared[1] or exports):
            return after[declared.start() :].partition("\n")[0]
    return None
