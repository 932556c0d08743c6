"""Definitions and result messages fit the types of the model APIs' official SDKs. Nothing is sent."""
import json
import subprocess
import unittest

import anthropic.types
import botocore.session
import botocore.validate
import openai.types.chat as chat
import openai.types.responses as responses
import pydantic
from google.genai import types as gemini

from servers import BIN

CALLS = [("rows", {"total": 2}), ("echo", {}), ("test_multiple_content_types", {}), ("rows", {}), ("absent", {})]


def typed(kind):
    """A check that fails on a wrong value, and on a key that the type would drop."""
    adapter = pydantic.TypeAdapter(kind)

    def check(values):
        for value in values:
            # Iterables are validated as they are read.
            assert json.loads(json.dumps(adapter.validate_python(value), default=list)) == value, value

    return check


def model(kind):
    return lambda values: [kind.model_validate_json(json.dumps(value)) for value in values]


def converse(**request):
    shape = botocore.session.get_session().get_service_model("bedrock-runtime").operation_model("Converse").input_shape
    botocore.validate.validate_parameters({"modelId": "model", **request}, shape)


def calls(make):
    return [make(f"call_{index}", name, arguments) for index, (name, arguments) in enumerate(CALLS)]


# Per API: the check of definitions, the check of results, and a response with CALLS.
APIS = {
    "openai": (
        typed(chat.ChatCompletionFunctionToolParam),
        typed(chat.ChatCompletionToolMessageParam),
        {"choices": [{"message": {"tool_calls": calls(lambda id, name, arguments: chat.ChatCompletionMessageFunctionToolCall(
            id=id, type="function", function={"name": name, "arguments": json.dumps(arguments)}).model_dump())}}]},
    ),
    "openai-responses": (
        typed(responses.FunctionToolParam),
        typed(responses.response_input_param.FunctionCallOutput),
        {"output": calls(lambda id, name, arguments: responses.ResponseFunctionToolCall(
            call_id=id, type="function_call", name=name, arguments=json.dumps(arguments)).model_dump())},
    ),
    "anthropic": (
        typed(anthropic.types.ToolParam),
        lambda messages: typed(anthropic.types.ToolResultBlockParam)(messages[0]["content"]),
        {"content": calls(lambda id, name, arguments: anthropic.types.ToolUseBlock(id=id, type="tool_use", name=name, input=arguments).model_dump())},
    ),
    "gemini": (
        model(gemini.Tool),
        model(gemini.Content),
        {"candidates": [{"content": {"parts": calls(lambda id, name, arguments: gemini.Part(
            function_call=gemini.FunctionCall(id=id, name=name, args=arguments)).model_dump(by_alias=True))}}]},
    ),
    "bedrock": (
        lambda tools: converse(toolConfig={"tools": tools}),
        lambda messages: converse(messages=messages),
        {"output": {"message": {"content": calls(lambda id, name, arguments: {"toolUse": {"toolUseId": id, "name": name, "input": arguments}})}}},
    ),
}


def output(binary, *arguments, stdin=None):
    return json.loads(subprocess.run([BIN / binary, *arguments], input=json.dumps(stdin), text=True, capture_output=True, check=True).stdout)


class SdkTypes(unittest.TestCase):
    def test_definitions(self):
        for api, (check, _, _) in APIS.items():
            for flags in ([], ["--strict"]):
                with self.subTest(api=api, flags=flags):
                    tools = output("team-desk", "export", "--format", api, *flags)
                    self.assertIn("create_schedule", json.dumps(tools))
                    check(tools)

    def test_results(self):
        for api, (_, check, response) in APIS.items():
            with self.subTest(api=api):
                messages = output("dispatch", api, stdin=response)
                self.assertEqual(json.dumps(messages).count('"call_'), len(CALLS) * (2 if api == "openai-responses" else 1))
                check(messages)

    def test_results_of_calls_that_did_not_run(self):
        custom = responses.ResponseCustomToolCall(call_id="c", type="custom_tool_call", name="echo", input="")
        messages = output("dispatch", "openai-responses", stdin={"output": [custom.model_dump()]})
        typed(responses.ResponseCustomToolCallOutputParam)(messages)
        self.assertIn("did not run", messages[0]["output"])

        member = anthropic.types.ToolUseBlock(id="c", type="tool_use", name="echo", input={}, toolset_name="browser")
        results = output("dispatch", "anthropic", stdin={"content": [member.model_dump()]})[0]["content"]
        typed(anthropic.types.ToolResultBlockParam)(results)
        self.assertIn("did not run", results[0]["content"])

    def test_the_checks_can_fail(self):
        for api, (check_definitions, check_results, _) in APIS.items():
            with self.subTest(api=api):
                self.assertRaises(Exception, check_definitions, [{**output("team-desk", "export", "--format", api)[0], "extra": 1}])
                self.assertRaises(Exception, check_results, [{"role": "user", "content": [{"extra": 1}]}])
