"""What the site's operator decides: listings, reports and takedowns."""
