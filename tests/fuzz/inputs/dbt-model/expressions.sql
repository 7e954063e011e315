{{ config(grants={'+select': ['ann']}, materialized='table' if var('big', false) else 'view') }}
{% set pairs = {'a': 1, 'b': -2} %}{% set body %}x {% raw %}{{ y }}{% endraw %}{% endset %}
select {% for k, v in pairs.items() if v != 0 %}{{ v * 2 }} as {{ adapter.quote(k ~ loop.index) }}, {% endfor %}
  '{{ "a.b".split(".")[1:] | join("_") | upper }}{{ "{}".format(range(3) | length) }}' as c, {{ m(body) }}
from {{ source('raw', 'people') }} where id in {{ (1, 2) }} and {{ env_var('E', 'e') is not none and 'a' not in pairs }}
