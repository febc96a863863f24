paths: chart
values: prod.yaml
inventory: nodes.yaml
preset: none
rules: {unschedulable: error}
