{{ config(materialized='incremental') }}
select id from {{ ref('wages') }}
{% if is_incremental() %}
where id in (select id from delta.`s3://grove/pickers`)
{% endif %}
