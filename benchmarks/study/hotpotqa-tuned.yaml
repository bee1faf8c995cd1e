format: 1
about: One search for the whole question, then a short answer. Shown a second search, this model never stops searching.
prefix: 'Search once, then answer from what you found. This is your tool:'
format_instructions: |-
  Question: Which band was formed first, Glass Harbor or Owlet?
  Thought: I search first.
  Action: Search
  Action Input: Which band was formed first, Glass Harbor or Owlet?
  Observation: Source: Glass Harbor.txt
  Glass Harbor is a rock band formed in 1994.

  Source: Owlet.txt
  Owlet is a folk trio formed in 1981. Its first album was
  Thought: I now know the final answer.
  Final Answer: Owlet was formed first.

  Question: The 1988 film Winter Post stars an actor from which country?
  Thought: I search first.
  Action: Search
  Action Input: The 1988 film Winter Post stars an actor from which country?
  Observation: Source: Winter Post.txt
  Winter Post is a 1988 comedy film starring Aldo Renn.

  Source: Aldo Renn.txt
  Aldo Renn is a singer and actor from Austria. He studied
  Thought: I now know the final answer.
  Final Answer: Winter Post stars Aldo Renn, who is from Austria.
suffix: |-
  Question: {input}
  Thought:{agent_scratchpad}
tools:
- use: documents
  name: Search
  description: Searches an encyclopedia. The input is a search query.
  collection: hotpotqa
  max_chars: 800
stop:
- "\nQuestion:"
