"""From a study to blocks of content, and from those to HTML, PDF and Word."""
