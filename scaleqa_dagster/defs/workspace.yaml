load_from:
  - python_module:
      module_name: scaleqa_dagster.definitions
      attribute: defs
      location_name: scaleqa
