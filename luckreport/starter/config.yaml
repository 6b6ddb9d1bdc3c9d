# yaml-language-server: $schema=../workflow/schemas/config.schema.json
# Every key is optional.
title: My scenarios
level: 0.95
formats: [html, pdf]
