"""What searches read of each segment: its terms, dates, facets and sort orders, and MScanner's stream."""
