"""A chain under a budget. Needs the `langchain` extra, langchain-openai and OPENAI_API_KEY."""

from langchain_core.prompts import ChatPromptTemplate
from langchain_openai import ChatOpenAI

from gitsentry import Guard
from gitsentry.integrations.langchain import GuardCallback

chain = ChatPromptTemplate([("user", "Explain {topic} in a line.")]) | ChatOpenAI(model="gpt-4o")

with Guard("explainer", max_cost=0.10).session() as session:
    config = {"callbacks": [GuardCallback(session)]}
    print(chain.invoke({"topic": "a rebase"}, config).content)
    print(f"{session.summary.tokens} tokens")
