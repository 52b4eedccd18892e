// As much of Unity as the manual's example needs.
namespace UnityEngine;

public class MonoBehaviour
{
    public void SendMessage(string method) => GetType()
        .GetMethod(method, System.Reflection.BindingFlags.Instance | System.Reflection.BindingFlags.NonPublic)
        .Invoke(this, null);
}

public static class Debug
{
    public static readonly List<string> Lines = [];

    public static void Log(string line) => Lines.Add(line);
}
