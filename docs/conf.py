"""Sphinx settings for the manual."""

project = "symbelief"
extensions = ["myst_parser", "sphinx.ext.autodoc"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
default_role = "code"
html_show_copyright = False
autodoc_member_order = "bysource"
autodoc_typehints = "none"
