"""Help for a reviewer: flags on proposals, and the audit."""
