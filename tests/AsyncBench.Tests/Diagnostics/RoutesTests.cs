using AsyncBench.Diagnostics.Sources.Events;

namespace AsyncBench.Tests.Diagnostics;

public class RoutesTests
{
    [Theory]
    [InlineData("/", "GET /")]
    [InlineData("/orders", "GET /orders")]
    [InlineData("/api/v1/orders/7/lines", "GET /api/v1/orders/*")]
    [InlineData("/reset/hunter", "GET /reset/*")]
    [InlineData("/a8f3k29dk3", "GET /*")]
    [InlineData("/ann@example.com/inbox", "GET /*")]
    public void A_route_keeps_no_value_of_its_path(string path, string route) =>
        Assert.Equal(route, Routes.WithoutValues("GET", path));
}
