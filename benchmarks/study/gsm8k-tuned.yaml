format: 1
about: The model reasons through the problem in its thought, and leaves the last sum to the calculator.
prefix: 'Solve each word problem step by step. Do the last step with this tool:'
format_instructions: |-
  Question: A baker makes 7 trays of 12 rolls. He sells 50 rolls in the morning and half of the rest at noon. How many rolls are left?
  Thought: The baker makes 7 * 12 = 84 rolls.
  After the morning he has 84 - 50 = 34 rolls.
  At noon he sells 34 / 2 = 17 rolls.
  So the number of rolls left is 34 - 17.
  Action: Calculator
  Action Input: 34 - 17
  Observation: 17
  Thought: That answers the question.
  Final Answer: 17

  Question: Mia has 9 stamps. Leo has 4 more stamps than Mia, and Ana has twice as many as Leo. How many stamps do they have in all?
  Thought: Leo has 9 + 4 = 13 stamps.
  Ana has 2 * 13 = 26 stamps.
  So the number of stamps in all is 9 + 13 + 26.
  Action: Calculator
  Action Input: 9 + 13 + 26
  Observation: 48
  Thought: That answers the question.
  Final Answer: 48

  Question: A ticket costs $40, and children get 25% off. How much do 2 adults and 3 children pay?
  Thought: The discount is 40 * 0.25 = $10.
  A child's ticket costs 40 - 10 = $30.
  The adults pay 2 * 40 = $80.
  The children pay 3 * 30 = $90.
  So the total that they pay is 80 + 90.
  Action: Calculator
  Action Input: 80 + 90
  Observation: 170
  Thought: That answers the question.
  Final Answer: 170
suffix: |-
  Question: {input}
  Thought:{agent_scratchpad}
tools:
- use: calculator
stop:
- "\nQuestion:"
