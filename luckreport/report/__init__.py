"""From a study to blocks of content, and from those to HTML and PDF."""
