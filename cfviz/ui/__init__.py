from cfviz import cache as cache  # until Factors and Recommend import it from its new place
