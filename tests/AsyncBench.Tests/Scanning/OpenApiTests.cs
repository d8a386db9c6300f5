using AsyncBench.Common;
using AsyncBench.Core.Results;
using AsyncBench.Scanning;
using AsyncBench.Scanning.Requests;

namespace AsyncBench.Tests.Scanning;

public class OpenApiTests : Workspace
{
    private const string Document = """
        openapi: 3.0.1
        servers: [{ url: "http://elsewhere.example/api" }]
        paths:
          /orders/{id}:
            parameters: [{ name: id, in: path, required: true, example: "a/b" }]
            delete: {}
            get:
              parameters:
                - { name: size, in: query, required: true, schema: { type: integer, minimum: 5 } }
                - { name: sort, in: query, required: true, schema: { $ref: "#/components/schemas/Sort" } }
                - { name: page, in: query, schema: { type: integer } }
            put:
              requestBody: { content: { application/json: { schema: { $ref: "#/components/schemas/Tree" } } } }
          //elsewhere.example/{day}:
            get:
              parameters: [{ name: day, in: path, required: true, schema: { type: string, format: date } }]
        components:
          schemas:
            Sort: { type: string, enum: [newest, oldest] }
            Tree: { properties: { left: { $ref: "#/components/schemas/Tree" }, size: { type: integer, default: 3 } } }
        """;

    [Fact]
    public void Values_come_from_examples_defaults_or_the_schema_and_every_request_goes_to_the_users_address()
    {
        var requests = Plan(Document, "GET", "PUT");

        Assert.Equal(
            [
                "GET http://localhost:1/orders/a%2Fb?size=5&sort=newest",
                "GET http://localhost:1/elsewhere.example/2024-01-01",
                "PUT http://localhost:1/orders/a%2Fb",
            ],
            requests.Where(request => request.Skip is null)
                .Select(each => $"{each.Method} {each.Build(null).Url.AbsoluteUri}"));
        Assert.EndsWith("\"size\":3}", requests[2].Build(null).Body);
        Assert.Equal(("DELETE", NoReply.MethodNotChosen), (requests[3].Method, requests[3].Skip));
    }

    [Theory]
    [InlineData("")]
    [InlineData("""{ "openapi": "3.0.1", "paths": { "/a": { "get": """)]
    [InlineData("""{ "name": "a package" }""")]
    [InlineData("<html></html>")]
    [InlineData("""{ "openapi": "3.0.1", "paths": { "/a": { "$ref": "#/paths/~1a" } } }""")]
    [InlineData("""
        { "openapi": "3.0.1",
          "paths": { "/a": { "get": { "parameters": [{ "$ref": "#/components/parameters/A" }] } } },
          "components": { "parameters": { "A": { "$ref": "#/components/parameters/A" } } } }
        """)]
    public void A_damaged_or_circular_document_is_refused(string text) =>
        Assert.Contains("no OpenAPI document", Assert.Throws<UserException>(() => Plan(text, "GET")).Message);

    [Theory]
    [InlineData("openapi: 3.0.1\nx: ", "[")]
    [InlineData("{ \"openapi\": \"3.0.1\", \"x\": ", "[")]
    public void A_document_that_nests_without_end_is_refused(string start, string repeated) =>
        Assert.Throws<UserException>(() => Plan(start + string.Concat(Enumerable.Repeat(repeated, 100_000)), "GET"));

    [Fact]
    public void A_document_in_JSON_may_have_comments_and_trailing_commas()
    {
        const string Typed = """
            // The shop
            { "openapi": "3.0.1", "paths": { "/a": { "get": {}, /* no more */ }, }, }
            """;

        Assert.Equal("GET", Assert.Single(Plan(Typed, "GET")).Method);
    }

    [Fact]
    public void An_empty_document_is_called_so() =>
        Assert.Contains("it is empty", Assert.Throws<UserException>(() => Plan(" \n", "GET")).Message);

    private List<ScanRequest> Plan(string text, params string[] methods) =>
        ScanTarget.Open(Write("api.txt", text), new Uri("http://localhost:1"), methods, environment: null)
            .Plan(null, CancellationToken.None);
}
