"""A budget for each user. Needs the `fastapi` and `openai` extras and OPENAI_API_KEY.

uvicorn --app-dir examples fastapi_service:app
curl -X POST -H 'X-User: demo' 'localhost:8000/ask?question=Hello'
"""

from typing import Annotated

from fastapi import Depends, FastAPI
from openai import AsyncOpenAI

from gitsentry import Guard
from gitsentry.integrations.fastapi import session_dependency
from gitsentry.session.api import Session

app = FastAPI()
client = AsyncOpenAI()
guard = Guard("helpdesk", max_cost=1.00, max_monthly_cost=50)
# A real service takes the user from its authentication: a caller can set any header.
per_user = session_dependency(guard, key=lambda request: request.headers.get("x-user"))


@app.post("/ask")
async def ask(question: str, session: Annotated[Session, Depends(per_user)]):
    response = await session.acall(client.responses.create, model="gpt-4o", input=question)
    return {"answer": response.output_text}
