"""A page and its structure as text.

Every format for reading takes one way:

1. `cleaning` turns the page's visible text into flat `pieces`, each knowing the lists, table, code
   and inline markup around it. `tables`, `lists`, `code`, `formulas`, `inlines`, `controls` and
   `gaps` each answer one of its questions.
2. `clean_copy` cuts the pieces into passages at the recovered titles, and at the main `content`.
3. `markup` writes any stretch of pieces as HTML of a few tags.
4. `text` converts that for `sections` and `chunks`; `xml` and `small_screen` use it as it is.

`outline` and `predictions` show the structure itself.
"""
