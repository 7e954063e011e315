{{ config(
   alias='pay',
   post_hook="grant select on {{ this }} to bob"
) -}}
{# c #}
select id, wage,
{%- for f in var('fruits') %}
  '{{ f | upper }}' as {{ f }}{{ "," if not loop.last }} -- x
{%- endfor %}
from delta.`{{ var('lake') }}/pickers` limit {{ var('limit') }}
