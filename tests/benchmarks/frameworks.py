"""Pages styled by real builds of Tailwind, Bootstrap and Pico, for the styles benchmark.

npm install tailwindcss @tailwindcss/cli @tailwindcss/typography bootstrap @picocss/pico
"""

import random
import re
import subprocess

ELEMENTS = """
<header><nav><ul><li><strong>Site</strong></ul><ul><li><a href=#>Link</a>
<li><a href=# aria-current=page>Here</a><li><details class=dropdown><summary>More</summary>
<ul><li><a href=#>Item</a></ul></details></ul></nav></header>
<main><hgroup><h1>Title <small>small</small></h1><p>Lead</p></hgroup>
<section><h2>Two</h2><h3>Three <code>code</code></h3><h4>Four</h4><h5>Five</h5><h6>Six</h6>
<p>Text <a href=#>link <b>bold</b></a> <em>em</em> <mark>mark</mark> <kbd>key</kbd> <del>old</del>
<ins>new</ins> <abbr title=x>abbr</abbr> x<sup>2</sup> <span data-tooltip=Tip>tip</span></p>
<blockquote><p>Quote</p><footer><cite>Source</cite></footer></blockquote>
<pre><code>code</code></pre><ol><li>One<ul><li>Inner</ul></ol><dl><dt>Term<dd>Meaning</dl>
<figure><table><caption>Caption<thead><tr><th>Head<tbody><tr><td>Cell<tfoot><tr><th>Foot</table>
<figcaption>Figure</figcaption></figure></section>
<article><header>Card</header><details><summary>Question</summary><p>Answer</details>
<footer><button>Go</button> <button disabled>Stop</button> <a href=# role=button>Act</a></footer>
</article><form><fieldset><legend>Legend</legend><label>Name <input required placeholder=Name>
<small>Help</small></label><label><input type=checkbox checked> Agree</label>
<input aria-invalid=true><small>Wrong</small></fieldset></form>
<dialog><p>Dialog</dialog><div popover>Popover</div><p hidden>Hidden</main>
"""
VARIANTS = (
    "sm: md: lg: xl: 2xl: max-md: md:max-2xl: min-[900px]: dark: hover: print: first: last: odd: "
    "not-first: *: **: open: has-[b]: group-hover: peer-checked: aria-expanded: data-[on]: ltr: "
    "supports-[display:grid]: motion-safe: [&_a]: [&>p]: in-[article]: empty: invalid:"
).split()
UTILITIES = (
    "text-xs text-sm text-base text-lg text-2xl text-5xl text-sm/6 text-[13px] text-[1.3em] "
    "text-[clamp(1rem,2vw,3rem)] text-lg! font-thin font-medium font-semibold font-black font-mono "
    "font-[650] text-white text-gray-500 text-slate-900 text-sky-600 text-red-700 text-lime-400 "
    "text-black/60 text-indigo-600/75 text-[#123456] text-current text-inherit text-brand hidden "
    "text-(--ink) block inline flex inline-flex grid contents invisible visible sr-only prose "
    "prose-lg prose-invert prose-slate not-prose italic uppercase p-4 space-y-2 w-1/2 group"
).split()
TAILWIND = """@import "tailwindcss" source(none); @source "page.html";
@plugin "@tailwindcss/typography"; @theme { --color-brand: #0a7; --ink: oklch(.4 .1 30) }"""
TAGS = "div div section p span a h2 h3 ul li button label b".split()


def random_markup(rng, classes, depth=4):
    tag = rng.choice(TAGS)
    names = " ".join(classes() for _ in range(rng.randrange(4)))
    inside = "".join(random_markup(rng, classes, depth - 1) for _ in range(rng.randrange(depth)))
    return f'<{tag} class="{names}"{" href=#" * (tag == "a")}>Text {inside}</{tag}>'


def write_page(folder, classes, css=""):
    """Ordinary elements under several sets of classes, then seeded random ones."""
    rng = random.Random(0)
    body = ELEMENTS + "".join(
        f'<div class="{classes(rng)} {classes(rng)}">{ELEMENTS}</div>' for _ in range(20)
    )
    body += "".join(random_markup(rng, lambda: classes(rng)) for _ in range(500))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "page.html").write_text(f"<!doctype html><link rel=stylesheet href=site.css>{body}")
    (folder / "site.css").write_text(css)


def build(npm_folder):
    """Write a corpus for each framework, as it is built for development and minified."""
    modules, corpora = npm_folder / "node_modules", npm_folder / "corpora"
    for name, stem in (
        ("bootstrap", "bootstrap/dist/css/bootstrap"),
        ("pico", "@picocss/pico/css/pico"),
    ):
        for ending in (".css", ".min.css"):
            css = (modules / f"{stem}{ending}").read_text()
            names = sorted(set(re.findall(r"\.([a-z][\w-]+)", css)))
            write_page(corpora / name / ending[1:], lambda rng, n=names: rng.choice(n), css)

    def utility(rng):
        return rng.choice(VARIANTS) * (rng.random() < 0.4) + rng.choice(UTILITIES)

    for options in ([], ["--minify"]):
        folder = corpora / "tailwind" / ("min.css" if options else "css")
        write_page(folder, utility)
        (folder / "source.css").write_text(TAILWIND)
        command = [modules / ".bin/tailwindcss", "-i", "source.css", "-o", "site.css", *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return sorted(corpora.iterdir())
