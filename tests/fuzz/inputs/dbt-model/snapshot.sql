{% snapshot hist %}
{{ config(target_schema='snap', unique_key='id', strategy='check', check_cols='all', file_format='delta') }}
select * from {{ source('raw','people') }}
{% endsnapshot %}
