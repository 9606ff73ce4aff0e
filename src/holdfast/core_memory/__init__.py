"""Always-loaded files, folder indexes and attached stores."""
