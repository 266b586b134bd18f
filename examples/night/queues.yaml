partitions:
  - name: default
    placementrules:
      - name: provided
    queues:
      - name: root
        submitacl: "*"
        queues:
          - name: etl
            resources: {guaranteed: {vcore: 8}, max: {vcore: 8}}
          - name: ml
          - name: web
            resources: {guaranteed: {vcore: 4}}
