"""Text that stays text in a cell of a Markdown or LaTeX table. pandas misses <, | and Greek."""

MARKDOWN = {sign: "\\" + sign for sign in "\\`*_[<>|$&~"}
LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
LATEX |= {sign: "\\" + sign for sign in "&%$#_{}"}
GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "λ": "lambda", "μ": "mu"}
LATEX |= {letter: f"$\\{name}$" for letter, name in GREEK.items()}
LATEX |= {"▲": r"$\uparrow$", "▼": r"$\downarrow$"}


def as_markdown(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(MARKDOWN))


def as_latex(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(LATEX))
