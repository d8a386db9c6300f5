using AsyncBench.Diagnostics.Sources.Symbols;

namespace AsyncBench.Tests.Diagnostics;

[Slow]
public class BundleTests : Workspace
{
    [Fact]
    public void The_assemblies_and_projects_of_a_single_file_build_are_read_from_inside_it()
    {
        Write("Program.cs", "System.Console.WriteLine();");
        Write(
            "One.csproj",
            """
            <Project Sdk="Microsoft.NET.Sdk">
              <PropertyGroup>
                <OutputType>Exe</OutputType>
                <TargetFramework>net10.0</TargetFramework>
                <PublishSingleFile>true</PublishSingleFile>
                <SelfContained>false</SelfContained>
              </PropertyGroup>
            </Project>
            """);
        AssertExit(0, Start(Child.Command("asyncbench")[0], "publish", "-o", "out", "--disable-build-servers").Wait());
        var program = Path.Combine(Folder, "out", OperatingSystem.IsWindows() ? "One.exe" : "One");
        var files = new ProcessFiles(path => path, program);

        using var assembly = AssemblyFile.Open("One.dll", files);

        var source = assembly.Source(Assert.Single(assembly.Find("Program.<Main>$")), offset: 0);
        Assert.Equal("Program.cs:1", Path.GetFileName(source));
        Assert.Equal(["One"], DepsFile.ProjectAssemblies("One.dll", files));
    }
}
