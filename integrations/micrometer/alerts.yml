# Prometheus rules for Statmem's metrics. alerts-test.yml checks them.
groups:
  - name: statmem
    rules:
      - alert: MemoryKeepsGrowing
        expr: statmem_verdict{kind="GROWING"} == 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "Live memory of {{ $labels.instance }} keeps growing. Its Statmem page names the line."
      - alert: RouteAllocatesMore
        # Twice the bytes a request of the day before, over enough bytes to rule out sampling noise.
        expr: >
          sum by (job, region) (increase(statmem_region_allocated_bytes_total[1h]))
            / sum by (job, region) (increase(statmem_region_entries_total[1h]))
          > 2 * sum by (job, region) (increase(statmem_region_allocated_bytes_total[1h] offset 1d))
            / sum by (job, region) (increase(statmem_region_entries_total[1h] offset 1d))
          and sum by (job, region) (increase(statmem_region_allocated_bytes_total[1h] offset 1d)) > 1e9
        for: 1h
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.region }} of {{ $labels.job }} allocates twice as much a request as a day ago."
