# Prometheus's rules for the series of `tenure export --format prometheus`.
groups:
  - name: tenure
    rules:
      # One alert for a site, however many hosts it grows on. Left out are processes that have ended
      # or written no checkpoint for an hour, and files that are no longer being replaced.
      - alert: TenureSiteGrowing
        expr: |
          sum by (command, site, heap, type) (
            tenure_site_growth_bytes_per_second{state="running"} > 0
            and ignoring (site, heap, type) tenure_checkpoint_age_seconds < 3600
            and ignoring (command, state, site, heap, type)
              time() - tenure_export_timestamp_seconds < 600
          )
        for: 30m # a cache that is still filling looks like a leak
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.site }} in {{ $labels.command }} grows by {{ $value | humanize }}B/s
            over all hosts
          description: >-
            tenure_site_growth_bytes_per_second has the hosts and the recordings. There,
            `tenure dump PID --paths` and then `tenure report RECORDING` say who holds the memory.

      - alert: TenureExportStale
        expr: time() - tenure_export_timestamp_seconds >= 600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.recording }} on {{ $labels.instance }} is no longer being exported"
          description: >-
            A leak there would go unseen. `journalctl -u 'tenure-export@*'` says why. If the
            recording is gone for good, disable its timer and delete its .prom file.
