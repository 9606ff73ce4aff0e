"""Import and export. `holdfast.interop` knows the formats; these modules decide what may come and go."""
