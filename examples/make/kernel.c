// The loops walk down the columns; kernel.recipes exchanges and tiles them.
void blend(int n, float out[][512], float in[][512]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      out[i][j] = 0.5f * out[i][j] + in[i][j];
}
