"""The words that models write in place of a label, by its field in `Labels`."""

from itertools import product

RESULT_WORDS = ("result", "results", "output", "response", "returns", "returned", "observation")
_SOURCES = (
    *("tool", "the tool", "tool call", "function", "action"),
    *("api", "search", "execution", "observation"),
)

SYNONYMS: dict[str, tuple[str, ...]] = {
    "question": ("new question", "next question", "human"),
    "thought": ("thoughts", "final thought"),
    "action": ("tool", "tool name", "action name", "next action", "tool call", "act"),
    "action_input": (
        *("input", "tool input", "action inputs", "query"),
        *("args", "arguments", "parameters", "action args", "action arguments"),
    ),
    "observation": (
        *("obs", "observations", "observed", "observe", *RESULT_WORDS),
        *("observaton", "obervation", "obsevation", "observtion"),
        *("the observation is", "the result is", "the output is"),
        *(" ".join(pair) for pair in product(_SOURCES, RESULT_WORDS)),
    ),
    "final_answer": ("answer", "final response", "the final answer is"),
}

TRANSLATIONS: dict[str, tuple[str, ...]] = {
    "question": ("Pregunta", "Frage", "Pergunta", "Domanda", "Вопрос", "问题", "質問", "질문"),
    "thought": (
        *("Pensamiento", "Pensée", "Réflexion", "Gedanke", "Pensamento", "Pensiero"),
        *("Мысль", "思考", "想法", "생각"),
    ),
    "action": (
        *("Acción", "Aktion", "Ação", "Azione", "Действие"),
        *("行动", "动作", "行動", "アクション", "행동"),
    ),
    "action_input": (
        *("Entrada de la acción", "Entrada de acción", "Entrée de l'action", "Entrée d'action"),
        *("Aktionseingabe", "Aktions-Eingabe", "Entrada da ação", "Input dell'azione"),
        *("Ввод действия", "行动输入", "动作输入", "行動入力", "アクション入力", "행동 입력"),
    ),
    "observation": (
        *("Observación", "Beobachtung", "Observação", "Osservazione", "Наблюдение"),
        *("Resultado", "Résultat", "Ergebnis", "观察", "观察结果", "结果", "観察", "結果", "관찰"),
        "观测",
        "观察到",
        "工具返回",
        "Observatie",
    ),
    "final_answer": (
        *("Respuesta final", "Réponse finale", "Endgültige Antwort", "Finale Antwort"),
        *("Resposta final", "Risposta finale", "Окончательный ответ"),
        *("最终答案", "最终回答", "最終回答", "최종 답변"),
    ),
}

REASONING_TAGS = ("think", "thinking", "reasoning", "reflection", "scratchpad")

TOKENS: dict[str, tuple[str, ...]] = {
    "action": ("✿FUNCTION✿", "[TOOL_CALLS]", "<|python_tag|>"),
    "action_input": ("✿ARGS✿", "[ARGS]"),
    "observation": (
        *("✿RESULT✿", "[TOOL_RESULTS]", "<|im_start|>tool", "<|START_TOOL_RESULT|>"),
        *("<|start_header_id|>ipython<|end_header_id|>", "<start_function_response>"),
        *("<｜tool▁output▁begin｜>", "to=assistant<|channel|>commentary<|message|>"),
    ),
    "final_answer": ("✿RETURN✿",),
    "reasoning": (
        *("[THINK]", "◁think▷", "<seed:think>"),
        *("<|begin_of_thought|>", "<|START_THINKING|>", "<|channel|>analysis<|message|>"),
    ),
    "reasoning_end": (
        *("[/THINK]", "◁/think▷", "</seed:think>"),
        *("<|end_of_thought|>", "<|END_THINKING|>", "<|channel|>final<|message|>"),
    ),
    "aside": (
        *("<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<|endoftext|>", "<|end|>", "<|call|>"),
        *("<end_of_turn>", "<｜end▁of▁sentence｜>", "<｜tool▁outputs▁begin｜>"),
        *("[/TOOL_RESULTS]", "<|END_TOOL_RESULT|>", "<end_function_response>"),
        "<｜tool▁output▁end｜>",
    ),
}
"""The special tokens of chat templates, as written. An `aside` ends a turn or a result."""

REPORTERS = ("calculator", "calculation", "search", "query", "function", "api", "code", "wikipedia")
REPORTS = (
    *("returns", "returned", "gives", "gave", "outputs", "yields", "says", "shows"),
    *("responds", "responded", "reports", "found", "equals", "would return", "will return"),
)
"""With no label, a result reads "The calculator returns 42"."""
SPEAKERS = ("calculator", "system", "environment", "user")
"""Or it is a line of dialogue, spoken by one of these or by a tool."""

NO_TOOL = frozenset(
    {"none", "n/a", "na", "null", "nil", "nothing", "no", "-", "—", "not applicable", "not needed"}
)
FINISH = frozenset({"finish", "finalanswer"})

BEFORE_A_NOUN = frozenset(
    {"a", "an", "the", "of", "on", "in", "for", "about", "is", "does", "word", "label", "titled"}
)
"""After one of these, a label in mid-line is part of the sentence."""
