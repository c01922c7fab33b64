# For `promtool test rules`, beside the shipped rules. Its clock starts at 0.
rule_files: [tenure-alerts.yml]

tests:
  - interval: 1m
    input_series:
      # On hosts a and b it leaks.
      - series: tenure_site_growth_bytes_per_second{instance="a",recording="/r",command="api",state="running",site="login",heap="malloc"}
        values: 1000+0x60
      - series: tenure_site_growth_bytes_per_second{instance="a",recording="/r",command="api",state="running",site="cache",heap="malloc"}
        values: 0+0x60
      - series: tenure_checkpoint_age_seconds{instance="a",recording="/r",command="api",state="running"}
        values: 5+0x60
      - series: tenure_export_timestamp_seconds{instance="a",recording="/r"}
        values: 0+60x60
      - series: tenure_site_growth_bytes_per_second{instance="b",recording="/r",command="api",state="running",site="login",heap="malloc"}
        values: 2000+0x60
      - series: tenure_checkpoint_age_seconds{instance="b",recording="/r",command="api",state="running"}
        values: 5+0x60
      - series: tenure_export_timestamp_seconds{instance="b",recording="/r"}
        values: 0+60x60
      # On b, too, one process has ended and one has long been idle.
      - series: tenure_site_growth_bytes_per_second{instance="b",recording="/r",command="job",state="ended",site="load",heap="malloc"}
        values: 4000+0x60
      - series: tenure_checkpoint_age_seconds{instance="b",recording="/r",command="job",state="ended"}
        values: 5+0x60
      - series: tenure_site_growth_bytes_per_second{instance="b",recording="/r",command="idle",state="running",site="load",heap="malloc"}
        values: 4000+0x60
      - series: tenure_checkpoint_age_seconds{instance="b",recording="/r",command="idle",state="running"}
        values: 4000+60x60
      # On c the timer has stopped.
      - series: tenure_site_growth_bytes_per_second{instance="c",recording="/r",command="api",state="running",site="login",heap="malloc"}
        values: 8000+0x60
      - series: tenure_checkpoint_age_seconds{instance="c",recording="/r",command="api",state="running"}
        values: 5+0x60
      - series: tenure_export_timestamp_seconds{instance="c",recording="/r"}
        values: 0+0x60

    promql_expr_test:
      - expr: ALERTS{alertname="TenureSiteGrowing",alertstate="firing"}
        eval_time: 29m
      - expr: count by (instance) (ALERTS{alertname="TenureExportStale",alertstate="firing"})
        eval_time: 31m
        exp_samples: [{labels: '{instance="c"}', value: 1}]

    alert_rule_test:
      - alertname: TenureSiteGrowing
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, command: api, site: login, heap: malloc}
            exp_annotations:
              summary: login in api grows by 3kB/s over all hosts
              description: >-
                tenure_site_growth_bytes_per_second has the hosts and the recordings. There,
                `tenure dump PID --paths` and then `tenure report RECORDING` say who holds the memory.
