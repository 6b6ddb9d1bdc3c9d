# yaml-language-server: $schema=../workflow/schemas/config.schema.json
title: luckreport examples
comparisons:
  speed-of-light:
    title: Michelson with a known and an unknown spread
    description: The same hundred measurements, with and without assuming their standard deviation.
    scenarios: [michelson, michelson-unknown-sd]
