MATCH (figure:ModelFigure) WHERE $models IS NULL OR figure.model IN $models
RETURN properties(figure) AS figure ORDER BY figure.model
