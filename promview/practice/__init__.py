"""The practice survey: drawn quadrats whose true counts are known."""
