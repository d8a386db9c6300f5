using System.Text;
using AsyncBench.Common;
using AsyncBench.Core.Results;
using AsyncBench.Scanning;
using AsyncBench.Scanning.Requests;

namespace AsyncBench.Tests.Scanning;

public class HttpFileTests : Workspace
{
    private const string Login = """
        @host = http://localhost:5080
        // @name login
        POST {{host}}/session HTTP/1.1
        Content-Type: application/json

        { "user": "ann" }

        ### Orders
        @token = {{login.response.body.$.tokens[0].value}}
        GET {{host}}/orders/{{login.response.headers.x-order}}?page=1
        Authorization: Bearer {{token}}

        ###
        # @name wipe
        DELETE {{host}}/orders
        ###
        GET https://example.com/elsewhere
        """;

    [Theory]
    [InlineData("\n", "utf-8")]
    [InlineData("\r\n", "utf-8")]
    [InlineData(" \r\n", "utf-16")]
    public void A_login_is_sent_for_the_request_that_uses_its_reply_and_nothing_else_that_writes(
        string lineEnd,
        string encoding)
    {
        var path = Path.Combine(Folder, "a.http");
        File.WriteAllText(path, Login.ReplaceLineEndings(lineEnd), Encoding.GetEncoding(encoding));

        var requests = Plan(path);
        var login = requests[0].Build(new Dictionary<string, Exchange>());
        var reply = new Exchange(login, 200, [new("X-Order", "7")], """{ "tokens": [{ "value": "{{host}}" }] }""");
        var orders = requests[1].Build(new Dictionary<string, Exchange> { ["login"] = reply });

        Assert.Equal(
            [null, null, NoReply.MethodNotChosen, NoReply.OtherHost], requests.Select(request => request.Skip));
        Assert.Equal("""{ "user": "ann" }""", login.Body);
        Assert.Equal("/orders/{{login.response.headers.x-order}}", requests[1].Path);
        Assert.Equal("http://localhost:5080/orders/7?page=1", orders.Url.AbsoluteUri);
        Assert.Equal([new Header("Authorization", "Bearer {{host}}")], orders.Headers);
        Assert.Null(requests[1].Build(new Dictionary<string, Exchange> { ["login"] = reply with { Body = "no" } }));
    }

    [Fact]
    public void The_file_wins_over_the_users_environment_and_that_over_the_teams_and_the_shared_one()
    {
        Write("http-client.env.json", """
            { "$shared": { "host": "http://localhost:1", "a": "s", "b": "s" }, "dev": { "b": 2, "c": "d", "d": "d" } }
            """);
        Write("http-client.env.json.user", """{ "dev": { "c": "u" } } // mine""");
        Directory.CreateDirectory(Path.Combine(Folder, "api"));

        var request = Plan(Write("api/a.http", "@d=f\nGET {{HOST}}/{{a}}/{{b}}/{{c}}/{{d}}"), environment: "dev")[0];

        Assert.Equal("http://localhost:1/s/2/u/f", request.Build(null).Url.AbsoluteUri);
    }

    [Fact]
    public void A_login_that_only_sets_a_cookie_is_sent_and_the_URL_flag_moves_every_request()
    {
        var path = Write("a.http", "POST http://localhost:1/account/sign-in\n###\nhttp://localhost:1/me");

        var requests = Plan(path, service: new Uri("http://127.0.0.1:2"));

        Assert.All(requests, request => Assert.Null(request.Skip));
        Assert.All(requests, request => Assert.Equal("127.0.0.1:2", request.Build(null).Url.Authority));
    }

    [Theory]
    [InlineData("GET http://a/{{$randomInt 1 5}}", "line 1: $randomInt is not supported")]
    [InlineData("POST http://a/\n\n< ./order.json", "line 3: scripts and files")]
    [InlineData("# @prompt name\nGET http://a/", "line 1: @prompt is not supported")]
    [InlineData("GET http://a/\n  ?page=1", "line 2: a URL on several lines")]
    [InlineData("GET http://a/\n\nGET http://a/b", "line 3: put a line with ###")]
    [InlineData("\nGET {{host}}/a", "line 2: the variable host is not defined")]
    [InlineData("GET http://a/{{$processEnv NO_SUCH_VARIABLE}}", "NO_SUCH_VARIABLE is not set")]
    [InlineData("GET http://a/{{b.response.body.*}}", "no request has '# @name b'")]
    [InlineData("# @name a\nGET http://a/{{a.response.body.*}}", "need each other's replies")]
    [InlineData("curl http://a/", "line 1: write a request")]
    [InlineData("# nothing", "has no request")]
    public void What_cannot_be_sent_is_refused_by_name_and_line(string text, string message) =>
        Assert.Contains(message, Assert.Throws<UserException>(() => Plan(Write("a.http", text))).Message);

    [Fact]
    public void Variables_that_double_each_other_are_refused()
    {
        var text = "@a=x\n" + string.Concat(Enumerable.Repeat("@a={{a}}{{a}}\n", 60));

        Assert.Contains("more than", Assert.Throws<UserException>(() => Plan(Write("a.http", text))).Message);
    }

    private static List<ScanRequest> Plan(string path, Uri service = null, string environment = null) =>
        ScanTarget.Open(path, service, ["GET", "HEAD"], environment).Plan(null, CancellationToken.None);
}
