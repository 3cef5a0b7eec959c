# A private Ray on this machine, with one core a job. It listens on loopback alone.
defaults: [ray, _self_]
ray:
  init:
    address: local
    include_dashboard: false
    _node_ip_address: 127.0.0.1
    logging_level: error
  remote:
    num_cpus: 1
