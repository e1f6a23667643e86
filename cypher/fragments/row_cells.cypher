// frame, number -> cells: [column, value] for each of that entity's rows in the frame.
WITH *, properties(frame) AS columns
UNWIND head([numbers IN [columns.entities] | [row IN range(0, size(numbers) - 1) WHERE numbers[row] = number]]) AS row
WITH *, [key IN keys(columns) WHERE key <> 'time' |
  [key, CASE WHEN columns[key] IS :: LIST<ANY> THEN columns[key][row % size(columns[key])] ELSE columns[key] END]] AS cells
