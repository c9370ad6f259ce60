"""Makes random Twig templates. `<name>` in a form stands for one of that name's forms."""

import random
import re

ARGS = {
    "t": "Hello World",
    "u": "élan ÇA l'été-straße 2nd ǆ",
    "n": "5",
    "z": "0",
    "f": "1234.565",
    "pad": " \t x y \n",
    "csv": "red, green,,blue",
    "lines": "one\r\ntwo\n\nthree\n",
    "html": '<p class="a>b">A &amp; <b>B</b></p>\n <!-- c --> 1 < 2<br/>',
    "d": "2024-01-31 14:05:09",
    "count": 3,
    "on": True,
}

PARTIALS = {
    "item.twig": "<{{ x }}|{{ args.n }}|{{ loop.index }}{% set x = 'changed' %}>\n",
    "forms.twig": "unseen{% macro pair(k, v = '?') %}{{ k }}={{ v }}{{ _self.end() }}{% endmacro %}"
    "{% macro end() %};{% endmacro %}",
}

POSTS = "[{id: 'b', n: 2, tags: ['x', 'y']}, {id: 'a', n: 10, tags: []}, {id: 'C', n: 2, off: true}]"

# The forms of each name that end the recursion, separated by ` ¦ `.
LEAVES = {
    "int": "0 ¦ 1 ¦ 2 ¦ 3 ¦ 7 ¦ 10 ¦ 255 ¦ args.count ¦ -1 ¦ -4",
    "small": "0 ¦ 1 ¦ 2 ¦ 3 ¦ -1 ¦ -2 ¦ 5 ¦ args.n ¦ 20",
    "size": "1 ¦ 2 ¦ 3 ¦ 2.5",
    "number": "<int> ¦ <int> ¦ 0.5 ¦ 2.5 ¦ 1.005 ¦ 0.1 ¦ 3.0 ¦ 1234567.891 ¦ 1e+15 ¦ 2.5e-7"
    " ¦ args.n ¦ args.f ¦ args.z ¦ '1e2' ¦ ' 4' ¦ '3 kg' ¦ 9223372036854775807 ¦ n",
    "text": "'' ¦ 'a' ¦ 'b c' ¦ \"it's\" ¦ '0' ¦ '10' ¦ '1.0' ¦ 'Hello' ¦ 'o' ¦ ' ' ¦ 'a/é😀'"
    r" ¦ 'a\nb\t\\\'\x41\101\q' ¦ '}} %} #{x}' ¦ args.t ¦ args.u ¦ args.pad ¦ args.csv"
    " ¦ args.lines ¦ args.html ¦ args['t'] ¦ s",
    "flag": "true ¦ false ¦ args.on ¦ FALSE",
    "nothing": "null ¦ none ¦ missing ¦ args.no ¦ args.no.more ¦ args.t.x",
    "numbers": "[3, 1, 2] ¦ [10, 9, 2.5, 9] ¦ [] ¦ ['10', 9, '1e1'] ¦ (1..4) ¦ {b: 2, a: 1}",
    "texts": "['b', 'a', 'C'] ¦ ['x'] ¦ ('a'..'e') ¦ {k: 'v', 5: 'w', '7': 'x'}",
    "list": "<numbers> ¦ <texts> ¦ l",
    "map": "{a: 1, b: 'two'} ¦ {} ¦ {2: 'x', 0: 'y', k: null} ¦ {'a b': [1, {c: true}]} ¦ {n, s}",
    "posts": "posts",
    "value": "<number> ¦ <text> ¦ <flag> ¦ <nothing> ¦ <list> ¦ <map> ¦ x ¦ block",
    "scalar": "<number> ¦ <text> ¦ <flag> ¦ <nothing> ¦ x",
    "key": "'a' ¦ 'k' ¦ 0 ¦ 1 ¦ '1' ¦ 5 ¦ -1 ¦ true ¦ null ¦ 1.7",
    "name": "x ¦ s ¦ n ¦ l ¦ k ¦ fresh",
    "date": "args.d ¦ '2026-03-07' ¦ '2025-12-31T23:30:00+02:00' ¦ 86400 ¦ '1700000000' ¦ -1"
    " ¦ '7 March 2021' ¦ 'March 7, 2021 3:05 pm' ¦ '03/07/2026' ¦ '2024-02-29 00:00:00.25'"
    " ¦ '2026-10-24T00:30:00Z' ¦ 'Sat, 07 Mar 2026 14:05:09 +0000' ¦ '2026-02-30' ¦ 'soon'"
    " ¦ '07-Mar-2026' ¦ '3/8/26' ¦ '2026-07-01 09:00 EDT' ¦ '2026-03-09 23:00 CET'",
    "change": "'+1 day' ¦ '-2 weeks' ¦ '+1 month' ¦ '+1 year -3 hours' ¦ 'next monday' ¦ 'noon'"
    " ¦ 'last day of next month' ¦ 'first day of this month' ¦ 'tomorrow' ¦ '3 days ago'"
    " ¦ 'last friday' ¦ 'midnight' ¦ '+90 minutes' ¦ 'sunday' ¦ 'yesterday 14:00' ¦ 'next year'"
    " ¦ 'monday this week' ¦ 'sunday next week' ¦ 'last week friday' ¦ 'last friday of this month'"
    " ¦ 'second monday of next month' ¦ '+3 weekdays' ¦ '-6 weekdays' ¦ '+0 weekdays' ¦ 'next weekday'",
    "letters": r"'Y-m-d' ¦ 'D, d M y H:i:s' ¦ 'l jS \\o\\f F' ¦ 'c' ¦ 'r' ¦ 'U' ¦ 'N w z W o t L'"
    " ¦ 'g:i a, G h A' ¦ 'P O Z' ¦ 'e T I p' ¦ 'n/j v u'",
    "zone": "'Europe/Paris' ¦ 'America/New_York' ¦ 'UTC' ¦ '+05:30' ¦ false",
    "field": "%s ¦ %d ¦ %5d ¦ %-5d ¦ %05d ¦ %+d ¦ %.2f ¦ %8.3f ¦ %08.1f ¦ %f ¦ %e ¦ %.1E ¦ %g ¦ %x"
    " ¦ %X ¦ %b ¦ %o ¦ %10s ¦ %-8s ¦ %.3s ¦ %'*9s ¦ %1$s ¦ %2$s ¦ %% ¦ %u ¦ %-05d ¦ % d",
    "piece": r"o ¦ l+ ¦ [a-z] ¦ [^a-z]* ¦ \\d+ ¦ \\w{2,4} ¦ \\s ¦ . ¦ .*? ¦ \\b ¦ (H|h) ¦ é ¦ ^ ¦ $"
    r" ¦ (?:e|r)+ ¦ (?=W) ¦ (?<!l) ¦ (.)\\1 ¦ [\\w.-] ¦ \\. ¦ \\/ ¦ [[:upper:]] ¦ x? ¦ | ¦ \\<"
    r" ¦ {a} ¦ [é&~] ¦ \\W ¦ \\Z ¦ t ¦ \\S++ ¦ (?i:w) ¦ \\n ¦ (?<k>e)",
    "flags": " ¦  ¦  ¦ i ¦ u ¦ m ¦ s ¦ iu ¦ x ¦ D ¦ A",
    "blank": " ¦  ¦   ¦ \n ¦ \n\n ¦  \t\n  ¦ \r\n ¦ a ¦ { b } ¦ .\n",
    "mark": " ¦  ¦  ¦  ¦ - ¦ ~",
    "shown": "<scalar>",
    "node": "{{ <scalar> }} ¦ <blank> ¦ {{ <name> }} ¦ {{ loop.index }}{{ loop.last ? '.' : ',' }}"
    " ¦ {{ loop.revindex0 }}/{{ loop.length }}{{ loop.first }}",
    "body": "<node>",
    "operand": "<int> ¦ <int> ¦ args.n ¦ 2.5 ¦ missing ¦ true",
    "chain": "<operand>",
    "operator": "+ ¦ - ¦ * ¦ / ¦ // ¦ % ¦ ** ¦ ~ ¦ == ¦ != ¦ < ¦ >= ¦ <=> ¦ and ¦ or ¦ ?: ¦ ??"
    " ¦ b-and ¦ b-or ¦ b-xor ¦ ? ¦ ? 8 : ¦ and not ¦ is odd or ¦ in 1.. ¦ not in [1, 2] ~",
    "order": "== ¦ != ¦ < ¦ > ¦ <= ¦ >=",
}

BRANCHES = {
    "int": "<list>|length ¦ <text>|length ¦ (<value> <=> <value>) ¦ (<int> % 3) ¦ (<number> // 2)",
    "number": "(<number> + <number>) ¦ (<number> - <number>) ¦ (<number> * <number>)"
    " ¦ (<number> / <number>) ¦ (<number> // <size>) ¦ (<number> % <size>) ¦ (2 ** <small>)"
    " ¦ (-<number>) ¦ (+<number>) ¦ <number>|abs ¦ <number>|round ¦ <number>|round(<small>)"
    " ¦ <number>|round(1, 'ceil') ¦ <number>|round(precision=<small>, method='floor')"
    " ¦ max(<number>, <number>) ¦ min(<numbers>) ¦ max(<numbers>) ¦ min(<value>, <value>, 2)"
    " ¦ <numbers>|reduce((sum, v) => sum + v) ¦ <numbers>|reduce((c, v, k) => c * v, 2)"
    " ¦ <date>|date('U') ¦ date(<date>).timestamp ¦ (<chain>)",
    "text": '(<value> ~ <value>) ¦ "a #{<value>} b#{<number>}" ¦ "#{<value>}" ¦ <text>|upper'
    " ¦ <text>|lower ¦ <text>|title ¦ <text>|capitalize ¦ <text>|trim ¦ <text>|trim('Hd a..e')"
    " ¦ <text>|trim(side='left') ¦ <text>|trim(' \\n', 'right') ¦ <text>|reverse ¦ <text>|first"
    " ¦ <text>|last ¦ <text>|slice(<small>) ¦ <text>|slice(<small>, <small>) ¦ <text>[<small>:]"
    " ¦ <text>[:<small>] ¦ <text>[<small>:<small>] ¦ <text>|striptags ¦ <text>|striptags('<b >')"
    " ¦ <text>|striptags(['p', 'br']) ¦ <text>|nl2br ¦ <scalar>|default('<')|nl2br"
    " ¦ (<flag> ? '<' : <text>)|nl2br ¦ <text>|spaceless ¦ <text>|raw ¦ <value>|e"
    " ¦ <text>|escape('js') ¦ <text>|e('css') ¦ <text>|e('url') ¦ <text>|e('html_attr')"
    " ¦ <text>|replace({'l': 'L', 'll': <scalar>, 'L': 'x', 0: 1, '': 2}) ¦ <text>|replace(<map>)"
    " ¦ <value>|url_encode ¦ <value>|json_encode ¦ <list>|join ¦ <list>|join(', ')"
    " ¦ <value>|json_encode(constant('JSON_PRETTY_PRINT') b-or constant('JSON_UNESCAPED_UNICODE'))"
    " ¦ <value>|json_encode(1119) ¦ <list>|join(', ', ' and ') ¦ <value>|join(and='&')"
    ' ¦ "<field> <field>."|format(<scalar>, <number>) ¦ "<field>"|format(<number>)'
    " ¦ <number>|number_format ¦ <number>|number_format(<small>)"
    " ¦ <number>|number_format(2, ',', ' ') ¦ <number>|number_format(thousand_sep='')"
    " ¦ <date>|date ¦ <date>|date(<letters>) ¦ <date>|date(<letters>, <zone>)"
    " ¦ date(<date>).diff(date(<date>))|date('%R%a %y-%m-%d %H:%I:%S')"
    " ¦ date(<date>).format(<letters>) ¦ _self.wrap(<value>) ¦ _self.wrap(<text>, '[', 1, <value>)"
    " ¦ include('item.twig') ¦ include('item.twig', {x: <value>}, with_context=false)"
    " ¦ include('no', ignore_missing=true) ¦ source('item.twig') ¦ cycle(<texts>, <small>)",
    "date": "<date>|date_modify(<change>) ¦ date(<date>) ¦ date(<date>, <zone>)",
    "flag": "(<value> <order> <value>) ¦ (<number> <order> <number>) ¦ (<text> <order> <text>)"
    " ¦ (<list> <order> <list>) ¦ (not <value>) ¦ (<value> and <value>) ¦ (<value> or <value>)"
    " ¦ (<value> in <list>) ¦ (<scalar> in <text>) ¦ (<value> not in <value>)"
    " ¦ (<text> starts with <scalar>) ¦ (<text> ends with <text>) ¦ (<value> is empty)"
    " ¦ (<value> is not null) ¦ (<value> is iterable) ¦ (<number> is odd) ¦ (<number> is even)"
    " ¦ (<number> is divisible by(<size>)) ¦ (<value> is same as(<value>)) ¦ (<name> is defined)"
    " ¦ (<nothing> is not defined) ¦ (<map>[<key>] is defined)"
    " ¦ (<text> matches '/<piece><piece>/<flags>') ¦ (<text> matches '#^<piece><piece><piece>#')"
    " ¦ (<scalar> matches '{<piece>$}<flags>') ¦ (<list> has some v => v > <small>)"
    " ¦ (<list> has every (v, k) => k < 2) ¦ (date(<date>) <order> date(<date>))",
    "numbers": "[<number>, <number>, <int>] ¦ (<small>..<small>) ¦ range(<small>, 9, <size>)"
    " ¦ range(1, 0, 0.25) ¦ <numbers>|sort ¦ <numbers>|sort((a, b) => b - a) ¦ <posts>|column('n')"
    " ¦ <numbers>|map(v => v * <number>) ¦ <numbers>|filter(v => v > <small>)"
    " ¦ range(40, 1)|map(v => v * 7 % 11)|sort((a, b) => a > b)"
    " ¦ range(1, <size> * <size> * <size>)|sort((a, b) => a % 5 <order> b % <size> ? 1 : -1)",
    "texts": "[<text>, <text>] ¦ <text>|split(',') ¦ <text>|split(' ', <small>) ¦ <text>|split('')"
    " ¦ <text>|split('', <small>) ¦ <texts>|sort ¦ <texts>|map((v, k) => k ~ v|upper)"
    " ¦ <posts>|map(p => p.id) ¦ <posts>|column('id', 'n') ¦ range('z', 'a', 5)",
    "list": "[<value>, <value>,] ¦ <list>|reverse ¦ <list>|reverse(true) ¦ <list>|merge(<list>)"
    " ¦ <list>|slice(<small>, <small>) ¦ <list>|slice(1, preserve_keys=true) ¦ <list>[<small>:]"
    " ¦ <value>|keys ¦ <list>|batch(<size>) ¦ <list>|batch(<size>, <scalar>) ¦ (<list> + <list>)"
    " ¦ <list>|batch(2, 0, false) ¦ <list>|filter(v => v) ¦ <list>|filter((v, k) => k is not empty)"
    " ¦ <list>|map(x => <value>) ¦ <map> ¦ <posts> ¦ <numbers> ¦ <texts>",
    "map": "{a: <value>, (<key>): <value>, 'k': <text>} ¦ <map>|merge(<map>) ¦ <posts>|first"
    " ¦ <map>|merge({(<key>): 1})",
    "posts": "<posts>|filter(p => not p.off) ¦ <posts>|sort((a, b) => a.n <=> b.n) ¦ <posts>[:2]"
    " ¦ <posts>|sort((a, b) => [b.n, a.id] <=> [a.n, b.id]) ¦ <posts>|filter(p => 'x' in p.tags)",
    "value": "<number> ¦ <text> ¦ <text> ¦ <flag> ¦ <list> ¦ <map> ¦ (<value> ? <value> : <value>)"
    " ¦ (<value> ?: <value>) ¦ (<value> ? <text>) ¦ (<nothing> ?? <name> ?? <value>)"
    " ¦ (<map>[<key>] ?? <value>) ¦ <value>|default(<value>) ¦ <nothing>|default ¦ <list>|first"
    " ¦ <list>|last ¦ <list>[<key>] ¦ <list>.0 ¦ <map>.a ¦ attribute(<list>, <key>)",
    "scalar": "<number> ¦ <text> ¦ <flag>",
    "operand": "not <operand> ¦ -<operand> ¦ (<chain>) ¦ <operand>|abs",
    "chain": "<operand> <operator> <chain> ¦ <operand> <operator> <operand> <operator> <operand>",
    "shown": "<number> ¦ <text> ¦ <text> ¦ <flag> ¦ <value> ¦ <chain> ¦ <list>|json_encode"
    " ¦ <value>|json_encode ¦ <date>|date(<letters>)",
    "body": "<node><blank><node> ¦ <blank><node><blank> ¦ <node>",
    "node": "{{<mark> <shown> <mark>}} ¦ {{ <shown> }} ¦ {#<mark> {{ no }} <mark>#}"
    " ¦ {%<mark> if <value> <mark>%}<body>{%<mark> endif <mark>%}"
    " ¦ {% if <flag> %}<body>{% elseif <value> %}<body>{% else %}<body>{% endif %}"
    " ¦ {% for x in <list> <mark>%}<body>{%<mark> endfor %}{{ x }}"
    " ¦ {% for k, <name> in <value> %}{{ k }}<body>{% else %}<body>{% endfor %}{{ fresh }}"
    " ¦ {% for x in 1..2 %}{% for x in <texts> %}{{ loop.parent.loop.index ~ loop.parent.x }}"
    "{% endfor %}{% endfor %}"
    " ¦ {% set <name> = <value> %} ¦ {% set s, n = <text>, <number> %} ¦ {% set n, s = s, n %}"
    " ¦ {% set s = s ~ <scalar> ~ s[:9] %}{{ s }} ¦ {% set n = n + 1 %} ¦ {% do <value> %}"
    " ¦ {% for x in <list> %}{% set s = s ~ x %}{% set l = l|merge([x]) %}{% endfor %}"
    "{{ [s, l]|json_encode }}"
    " ¦ {% set x = <map> %}{% set k = x %}{% set x = x|merge(<map>) %}{{ [k, x]|json_encode }}"
    " ¦ {% set block <mark>%}<body>{% endset %}{{ block }} ¦ {% with %}<body>{% endwith %}{{ s }}"
    " ¦ {% with {x: <value>, s: x} %}<body>{% endwith %}{{ x }}"
    " ¦ {% with <map> only %}{{ a }}{{ args.t }}{{ s }}{% endwith %}"
    " ¦ {% apply upper %}<body>{% endapply %} ¦ {% apply trim|replace({a: s})|e %}<body>{% endapply %}"
    " ¦ {%<mark> verbatim <mark>%}<blank>{{ a }}{% if %}<blank>{%<mark> endverbatim <mark>%}"
    " ¦ {% include 'item.twig' %}{{ x }} ¦ {% include ['no', 'item.twig'] with {x: <value>} only %}"
    " ¦ {% include 'no' ignore missing %} ¦ {% autoescape false %}<body>{% endautoescape %}"
    " ¦ {% import 'forms.twig' as forms %}{{ forms.pair(<scalar>) }}"
    " ¦ {% from 'forms.twig' import pair as both, end %}{{ both(1, <value>) ~ end() }}"
    " ¦ {% import _self as own %}{{ own.wrap(<text>)|upper }}{{ own.no is defined }}"
    " ¦ {% apply spaceless %}<i> <body> </i> <u>{% endapply %} ¦ {% apply lower|nl2br %}<body>{% endapply %}",
}

# Any of these may stand in for another, so that values of the wrong kind turn up too.
KINDS = {"number", "text", "list", "map", "flag"}

# What a template needs before it, where it holds the word.
PREAMBLES = {
    "s": "{% set s = 'start' %}",
    "n": "{% set n = 4 %}",
    "l": "{% set l = [1, 'two'] %}",
    "block": "{% set block %}5{% endset %}",
    "posts": f"{{% set posts = {POSTS} %}}",
    "wrap": "{% macro wrap(x, mark = '*') %}{{ mark ~ x ~ s ~ varargs|length }}{% endmacro %}",
}


def expand(rng: random.Random, name: str, depth: int) -> str:
    if name in KINDS and rng.random() < 0.04:
        name = "value"
    grows = name in BRANCHES and depth > 0 and (rng.random() < 0.75 or name in ("shown", "body"))
    form = rng.choice((BRANCHES if grows else LEAVES)[name].split(" ¦ "))

    def fill(hole: re.Match[str]) -> str:
        return expand(rng, hole[1], depth - 1) if hole[1] in LEAVES else hole[0]

    return re.sub(r"<(\w+)>", fill, form)


def damage(rng: random.Random, template: str) -> str:
    """Drops one character, which mostly makes a syntax error."""
    at = rng.randrange(len(template))
    return template[:at] + template[at + 1 :]


def case(rng: random.Random) -> dict[str, object]:
    if rng.random() < 0.6:
        template = "{{ " + expand(rng, "shown", rng.randint(2, 5)) + " }}"
    else:
        template = expand(rng, "body", rng.randint(3, 6))
    # A damaged date may be read as now.
    if template and "date" not in template and rng.random() < 0.03:
        template = damage(rng, template)
    words = set(re.findall(r"\w+", template))
    template = "".join(text for word, text in PREAMBLES.items() if word in words) + template
    partials = {name: text for name, text in PARTIALS.items() if name in template}
    if "item.twig" in partials:
        words.add("n")
    args = {name: value for name, value in ARGS.items() if name in words}
    return {"template": template, "args": args, "partials": partials}
