MATCH (figure:ModelFigure {model: $model})
DELETE figure
RETURN count(*) AS deleted
