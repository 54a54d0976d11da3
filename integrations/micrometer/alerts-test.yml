rule_files:
  - alerts.yml
evaluation_interval: 5m
tests:
  - interval: 1m
    input_series:
      - series: 'statmem_verdict{kind="GROWING", instance="leaks"}'
        values: 0x10 1x60
      - series: 'statmem_verdict{kind="GROWING", instance="warms up"}'
        values: 1x20 0x50
    alert_rule_test:
      - eval_time: 25m
        alertname: MemoryKeepsGrowing
      - eval_time: 60m
        alertname: MemoryKeepsGrowing
        exp_alerts:
          - exp_labels: {severity: warning, kind: GROWING, instance: leaks}
            exp_annotations:
              summary: Live memory of leaks keeps growing. Its Statmem page names the line.
  - interval: 5m
    input_series:
      - series: 'statmem_region_entries_total{job="shop", region="GET /heavier"}'
        values: 0+1000x360
      - series: 'statmem_region_allocated_bytes_total{job="shop", region="GET /heavier"}'
        values: 0+1000000000x299 302000000000+3000000000x60
      - series: 'statmem_region_entries_total{job="shop", region="GET /busier"}'
        values: 0+1000x299 302000+3000x60
      - series: 'statmem_region_allocated_bytes_total{job="shop", region="GET /busier"}'
        values: 0+1000000000x299 302000000000+3000000000x60
    alert_rule_test:
      - eval_time: 28h
        alertname: RouteAllocatesMore
        exp_alerts:
          - exp_labels: {severity: info, job: shop, region: GET /heavier}
            exp_annotations:
              summary: GET /heavier of shop allocates twice as much a request as a day ago.
