# Dagster's instance. `scaleqa` copies this file into a new home, and `dagster dev` reads it in the checkout.
telemetry:
  enabled: false
nux:
  enabled: false

# History lies in the SCaLe-QA home (SCALEQA_HOME), however Dagster is started.
run_storage:
  module: scaleqa_dagster.defs.storage
  class: HomeRunStorage
event_log_storage:
  module: scaleqa_dagster.defs.storage
  class: HomeEventLogStorage
schedule_storage:
  module: scaleqa_dagster.defs.storage
  class: HomeScheduleStorage

# Progress goes to the run's event log, so standard output need not be copied.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
python_logs:
  managed_python_loggers: [scaleqa_dagster]
  python_log_level: INFO

# One run at a time in the `gpu` pool.
concurrency:
  pools:
    granularity: run
    default_limit: 1

retention:
  sensor:
    purge_after_days:
      skipped: 1
