"""Chromium is the oracle: no expected size or colour is written here."""

import pytest

from midashi.page import parse_page, read_page
from tests.page.oracle import ask_chromium, compare, offline_tab

BODY = """
<h1>One <small>small</small></h1><h2 class="a b" id=x>Two <b>bolder</b></h2>
<div class=a><p>Text <a href=#>link</a> <code>code <big>big</big></code> <em class=b>em</em></p>
<ul><li>first<li class="md:big">second <span style="font-size:120%">span</span></ul></div>
<font size=+2 color=chucknorris><b>font<table><tr><th>head<td>cell</table></b></font>
<font size=1 color=0f0 face=monospace>tiny</font><pre>pre</pre><button>button</button>
<p hidden>hidden</p><dialog>dialog</dialog><video>fallback</video><progress>70%</progress>
<details><summary>summary</summary>details</details>
<div popover>popover</div><button disabled>disabled</button>
<form>form<input required placeholder=a><i>empty</i><input value=b><i>filled</i></form>
"""
SHEETS = {
    "defaults": "",
    "order": """p{color:red!important} div p{color:blue} #x{color:teal} .a.b{color:gray}
        span{font-size:9px!important} *{font-weight:normal} li+li{display:none}""",
    "ancestors": """body .a li > span{color:red} h1 + .a b{color:blue} h1 .a a{color:teal}
        .a * *{font-weight:bold} :scope .a em{color:green} .a p:nonsense,pre{color:gray}""",
    "units": """html{font-size:62.5%} body{font-size:1.4rem} h1{font-size:3vw} h2{font-size:15pt}
        p{font-size:calc(1em + 2px*(3 - 1))} li{font-size:clamp(1rem,1vw + 50%,max(3em,1px))}
        em{font-size:larger} td{font-size:x-large} pre{font-size:.9em}""",
    "shorthands": """body{font:italic bold 12px/1.5 "A B",serif} h1{font:2em x} h2{font:bold 9px}
        p{font:inherit} a{all:unset} li{font:600 large/20px a} b{font-weight:lighter}""",
    "colours": """h1{color:#1234} h2{color:rgb(10% 20% 30%/.5)} p{color:hsl(200,50%,40%)}
        a{color:currentColor} li{color:oklch(.6 .1 250)} em{color:RebeccaPurple}""",
    "variables": """:root{--c:green;--s:20px;--f:bold var(--s) x}
        .a{--s:11px;--p:var(--q);--q:var(--p)}
        h2{font:var(--f)} p{color:var(--no,var(--c));font-size:calc(var(--s)*2)}
        a{color:var(--p)} li{color:var(--p,rgb(1,2,3))}""",
    "conditions": """@media print{h1{color:red}} @media (min-width:60em) and (max-width:1400px){
        h2{color:blue} @media not all and (orientation:portrait){p{color:teal}}}
        @media (400px<=width<=700px),tv{li{display:none}} @media (prefers-color-scheme:dark){
        a{color:white}} @supports (display:grid) and (not (-moz-appearance:none)){em{color:red}}""",
    "layers": """@layer low,high; h1{color:red}
        @layer high{h1,h2{color:blue} p{color:red!important}}
        @layer low{#x{color:green} p{color:gray!important}}""",
    "nesting": """.a{color:red; p{color:blue; & > a{color:teal}} &.b{font-size:9px}
        @media screen{font-weight:bold} font-size:20px} .md\\:big{font-size:30px}""",
    "hiding": """div{visibility:hidden} a{visibility:visible} h2{display:none} b{display:block}
        [hidden]{display:block} p::before,h1:hover{display:none} li:not(.no){visibility:inherit}""",
    "pseudo-classes": """:root,:host{--s:30px} h1{font-size:var(--s)} p,details:open{color:red}
        li,:popover-open,:indeterminate,:host(.a):not(.b){color:blue} td:not(:invalid){color:teal}
        input:placeholder-shown+i{color:red} input:valid+i{font-size:9px} form:invalid{color:gray}
        details[open]>summary{font-weight:bold} th,[title=":open"]{color:green}""",
    "minified": """@media(min-width:768px)and (max-width:2000px){p{font-size:30px}}
        @media screen and (max-width:9px),(min-width:9px)and (hover:hover){h1{color:red}}
        @supports(display:grid)and (not (-webkit-hyphens:none)){h2{color:blue}}
        @supports (-webkit-backdrop-filter:none) or (hanging-punctuation:first){li{color:red}}""",
    "registered": """@property --s{syntax:"<length>";inherits:false;initial-value:30px}
        @property --c{syntax:"<color>";inherits:true;initial-value:teal}
        p,h1,a{font-size:var(--s,9px);color:var(--c)} p{--s:11px;--c:red} a{--c:initial}""",
    "reverting": """@layer a{p,h1{font-size:30px}} @layer b{p,h2{font-size:revert-layer}}
        h2,li{display:none} h1{all:revert-layer} h2{display:flex inline} li{display:block flow}""",
    "mixed colours": """h1{color:color-mix(in oklab,#4f39f6 75%,transparent)} li{color:lch(50 9 9)}
        h2{color:color-mix(in srgb,red,blue 20%)} p{color:color-mix(in oklab,red 30%,white)}
        a{color:lab(48% 38 -81)} em{color:hwb(200 12% 33%)} td{color:color(srgb .2 .4 .6)}
        th{color:hsl(calc(100deg + 20deg) 100% calc(50%/2.5))}""",
    "newer": """@scope (.a) to (.no){p{color:red} :scope{font-size:20px}} @scope{x-y{color:red}}
        @media (color-gamut:srgb){th{color:red}}
        @supports selector(:no){h1{color:red}} @supports not (display:no){h2{font-size:2vi}}
        td{font-size:calc(1rem*pow(1.25,2));font-weight:650.5} pre{font-size:round(9.4px,1px)}
        a{color:oklch(from #36c calc(l - .1) c h)} small{color:rgb(from red r g 200/50%)}""",
    "errors": """h1{color:red;color:nonsense;*color:blue;font-size:20} ; h2{color:red}
        p,a:-moz-any-link{color:red} /* } */ li{background:url(a;b);content:"}";color:00f}
        .A{font-weight:bold} @font-face{font-weight:bold} em{color:/**/red""",
}


@pytest.fixture(scope="module")
def oracle(browser):
    with offline_tab(browser) as tab:
        yield tab


def assert_agrees(oracle, path):
    compared = list(compare(read_page(path), ask_chromium(oracle, path)))
    assert len(compared) > 20
    assert [(run.text, differences) for run, differences in compared if differences] == []


@pytest.mark.parametrize("doctype", ["<!doctype html>", ""], ids=["standards", "quirks"])
@pytest.mark.parametrize("name", SHEETS)
def test_styles_agree_with_chromium(oracle, tmp_path, name, doctype):
    path = tmp_path / "page.html"
    path.write_text(f"{doctype}<style>{SHEETS[name]}</style><body text=#333 link=maroon>{BODY}")
    assert_agrees(oracle, path)


def test_linked_sheets_agree_with_chromium(oracle, tmp_path):
    files = {
        "main.css": "@import url('base(1).css') layer(base); @import 'no.css' print; h1{color:red}",
        "base(1).css": "body h1, h2{color:blue}",
        "no.css": "*{display:none}",
        "page.html": "<!doctype html><link rel=StyleSheet href=main.css title=main>"
        "<link rel='alternate stylesheet' href=no.css title=other>"
        "<link rel=stylesheet href=no.css media=print><link rel=stylesheet href=gone.css>"
        f"<noscript><style>li{{color:teal}}</style></noscript>{BODY}",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert_agrees(oracle, tmp_path / "page.html")


def test_backgrounds_spacing_and_borders():
    page = parse_page(
        "<body bgcolor=black style=margin:0><div style='padding:1em 0 0 10px'>"
        "<p style='background:rgba(255,255,255,.2) url(a.png);margin:4px 0 6px 5px;"
        "border-bottom:1px solid;text-transform:uppercase' align=center>Text"
    )
    style = page.boxes[-1].style
    assert (style.background, style.background_image) == (0x333333, True)
    assert (style.indent, style.space_above, style.space_below) == (15, 4, 6)
    assert (style.border_above, style.border_below) == (False, True)
    assert (style.align, style.uppercase) == ("center", True)
