# Example rules for Callvault. Load them with rule_files, and name the scrape job "callvault".
# Instances that share a database report the same backlog and sites, hence the max.
groups:
  - name: callvault
    rules:
      - alert: CallvaultDown
        expr: up{job="callvault"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, so its webhooks may be lost."

      - alert: CallvaultRefusing
        expr: callvault_custody_up == 0 or sum by (job, instance) (increase(callvault_deliveries_total{result="refused"}[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is answering webhooks with 503."

      - alert: CallvaultDatabase
        expr: callvault_database_up == 0 or callvault_spool_events > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use its database. Webhooks wait in its spool."

      - alert: CallvaultSpoolFilling
        expr: callvault_spool_bytes > 0.5 * callvault_spool_limit_bytes
        labels: {severity: critical}
        annotations:
          summary: "The spool of {{ $labels.instance }} is over half full."

      - alert: CallvaultBacklogAge
        expr: max(callvault_backlog_oldest_age_seconds) > 30
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Boards are {{ $value | humanizeDuration }} behind."

      - alert: CallvaultBacklogDepth
        expr: max(callvault_backlog_events{lane="live"}) > 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} live events are waiting for a worker."

      # Callvault's own rule, which counts only opening hours and knows each site's usual week.
      - alert: CallvaultSilence
        expr: max by (site) (callvault_reason{code="silence"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No call data for {{ $labels.site }}. Its phones may still be ringing."

      # A plain threshold, as a second opinion: open for two hours, and no webhook in them.
      - alert: CallvaultNoWebhooks
        expr: max by (site) (callvault_site_last_event_age_seconds > 7200 and min_over_time(callvault_site_open[2h]) == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "No webhook for {{ $labels.site }} in two hours of opening time."

      - alert: CallvaultStale
        expr: max by (code) (callvault_reason{code=~"unreadable|feed_gap|subscription|relay"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Boards are stale ({{ $labels.code }}). The status page has the remedy."

      - alert: CallvaultDeadEvents
        expr: max(callvault_dead_events) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} events are parked."

      - alert: CallvaultSlowReplies
        expr: histogram_quantile(0.99, sum by (le, source) (rate(callvault_reply_seconds_bucket[10m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One reply in a hundred to {{ $labels.source }} takes over a second."

      - alert: CallvaultAlertsFailing
        expr: sum by (channel) (increase(callvault_alert_attempts_total{result="failed"}[30m])) > 3
        labels: {severity: warning}
        annotations:
          summary: "Callvault's own alerts by {{ $labels.channel }} are not getting through."
