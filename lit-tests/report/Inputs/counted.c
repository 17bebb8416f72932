volatile int port[300][300];

__attribute__((noinline)) void seldom(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      port[j][i] += i;
}

__attribute__((noinline)) void often(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      port[j][i] += i;
}

int main(int one, char **arguments) {
  seldom(100 * one);
  often(300 * one);
}
