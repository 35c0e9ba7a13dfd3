"""These tests use forcelink with default settings. Each expects the right result or a refusal."""

pytest_plugins = ["shared_fixtures"]
