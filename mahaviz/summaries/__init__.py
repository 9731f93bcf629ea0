"""An analysis in, small frozen records out: what the figures draw and the findings put in words."""
