"""A language model as the responder, through any server with OpenAI's chat API."""
